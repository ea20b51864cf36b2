# Gives each of the last day's commits a runner. Each job measures its commit and that commit's
# parent in turn, so no comparison crosses machines.
# Yours: ./bench.sh measures the code in its working folder and prints the results.
name: Benchmark matrix

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.queue.outputs.matrix }}
      queued: ${{ steps.queue.outputs.queued }}
    steps:
      - id: queue
        uses: perfprune/perfprune@v1
        with:
          baseline: none # else a release would hide the day's commits before it
          max-age: 26h # a little over a day, because scheduled runs start late
          path: |
            :!docs
            :!*.md

  bench:
    needs: plan
    if: needs.plan.outputs.queued != '0' # GitHub takes an empty matrix for an error
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: perfprune/perfprune@v1
        with:
          command: run
          head: ${{ matrix.sha }}
          baseline: ${{ matrix.base }}
          benchmark: ./bench.sh
          fail-on-regression: true
