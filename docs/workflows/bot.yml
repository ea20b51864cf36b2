name: perfprune bot
on:
  issue_comment:
    types: [created]
permissions:
  actions: read # only for the URL of a run or job
  contents: read
  issues: write
  pull-requests: write
jobs:
  answer: # no concurrency group: it would keep one waiting command and cancel the others
    if: contains(github.event.comment.body, '/perfprune') && github.event.comment.user.type != 'Bot'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: perfprune/perfprune@v1
