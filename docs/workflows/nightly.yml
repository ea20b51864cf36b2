# Each night, finds the commits that made the benchmark slower, and tells their pull requests.
# Yours: ./bench.sh measures the code in its working folder and prints the results.
name: Nightly benchmarks

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: write # to keep the results on the branch perf-results
  pull-requests: write # to comment on a culprit's pull request, and to read its labels

concurrency: nightly-benchmarks

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: perfprune/perfprune@v1
        with:
          command: run
          benchmark: ./bench.sh
          store: branch:perf-results
          notify: true
          fail-on-regression: true
          time-limit: 5h # GitHub ends a job after six hours; the next night goes on from here
