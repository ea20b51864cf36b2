# Posts the table that forks.yml measured. This job can write, so it neither checks out nor runs
# the pull request's code. It reads the results from the finished run's log, as untrusted text.
name: Comment on benchmarks

on:
  workflow_run:
    workflows: [Compare benchmarks]
    types: [completed]

permissions:
  actions: read # for the log
  pull-requests: write

jobs:
  comment:
    if: contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    steps:
      - uses: perfprune/perfprune@v1
        with:
          command: comment
