# Benchmarks up to 20 of the last two weeks' commits, each on a runner of its own.
# Yours: ./bench.sh measures what is checked out.
name: Benchmark matrix

on:
  schedule:
    - cron: "17 2 * * 6"
  workflow_dispatch:

permissions: {}

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
    outputs:
      matrix: ${{ steps.queue.outputs.matrix }}
      queued: ${{ steps.queue.outputs.queued }}
    steps:
      - id: queue
        uses: perfprune/perfprune@v1
        with:
          max-age: 14d
          budget: 20
          path: |
            :!docs
            :!*.md

  bench:
    needs: plan
    if: needs.plan.outputs.queued != '0' # GitHub takes an empty matrix for an error
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
      - run: cp bench.sh "$RUNNER_TEMP" # older commits lack it, or have another version
      - uses: actions/checkout@v6
        with:
          ref: ${{ matrix.sha }}
      - run: |
          "$RUNNER_TEMP/bench.sh"
