# Each night: queues up to ten recent commits that have no results, benchmarks them, and fails
# if one made a metric worse.
# Yours: ./bench.sh prints the results of what is checked out, in a format that perfprune reads.
name: Nightly regressions

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-regressions

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the loop checks out older commits
      - run: cp bench.sh "$RUNNER_TEMP" # older commits lack it, or have another version

      # GitHub evicts a cache after a week without use. For a long record, use a branch or a bucket.
      - uses: actions/cache/restore@v4
        with:
          path: perf-results
          key: perf-results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: perf-results-
      - run: mkdir -p perf-results

      - id: queue
        uses: perfprune/perfprune@v1
        with:
          measured: perf-results
          budget: 10

      - name: Benchmark the queue and the baseline
        env:
          QUEUE: ${{ steps.queue.outputs.listing }}
          BASELINE: ${{ steps.queue.outputs.baseline }}
        run: |
          for sha in $BASELINE $(cut -d ' ' -f 1 "$QUEUE"); do
            [ -s "perf-results/$sha.txt" ] && continue
            git checkout --quiet --detach "$sha"
            "$RUNNER_TEMP/bench.sh" > "perf-results/$sha.txt" ||
              rm "perf-results/$sha.txt" # a failure is a gap
          done
          git checkout --quiet --detach "$GITHUB_SHA"

      - uses: actions/cache/save@v4
        with:
          path: perf-results
          key: perf-results-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: perfprune/perfprune@v1
        with:
          command: attribute
          results: perf-results
          fail-on-regression: true
