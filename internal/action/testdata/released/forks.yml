# Comments on pull requests from forks. It reads the queue from the log of a finished run, and
# neither checks out nor runs their code.
name: Perf queue comment

on:
  workflow_run:
    workflows: [Perf queue] # any workflow that prints its queue
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.conclusion == 'success' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: perfprune/perfprune@v1
        with:
          budget: 5
