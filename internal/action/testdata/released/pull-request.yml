# Queues a pull request and up to five recent commits of its base, and says so in a comment.
# Run the queue as in nightly.yml or matrix.yml.
# On a pull request from a fork the token cannot comment: add forks.yml for those.
name: Perf queue

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: perf-queue-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  queue:
    runs-on: ubuntu-latest
    steps:
      - id: queue
        uses: perfprune/perfprune@v1
        with:
          budget: 5
          verbose: true # puts every commit in the log, which forks.yml reads
          comment: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
