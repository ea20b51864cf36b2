# Compares any pull request, a fork's too, with its base on one runner. This job runs the pull
# request's code, so it has no token that can write; forks-comment.yml posts the table.
# Yours: ./bench.sh measures the code in its working folder and prints the results.
name: Compare benchmarks

on:
  pull_request:
    # A change of labels runs it again, so that perf-accepted turns the check green.
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: read # for the label perf-accepted

concurrency:
  group: compare-benchmarks-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  compare:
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
          fail-on-regression: true
          comment: false
