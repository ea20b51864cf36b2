# Prunes a nightly job's queue before a shell loop benchmarks it.
# Yours: ./list-commits.sh prints the queue, and ./bench.sh measures what is checked out.
name: Nightly benchmarks

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the loop checks out older commits

      - run: cp bench.sh "$RUNNER_TEMP" # older commits lack it, or have another version
      - run: ./list-commits.sh > commits.txt

      - id: queue
        uses: perfprune/perfprune@v1
        with:
          listing: commits.txt

      - name: Benchmark each commit
        env:
          QUEUE: ${{ steps.queue.outputs.listing }}
        # Descriptor 3 keeps a benchmark that reads standard input from eating the queue.
        run: |
          while read -r sha _ <&3; do
            git checkout --quiet --detach "$sha"
            "$RUNNER_TEMP/bench.sh"
          done 3< "$QUEUE"
