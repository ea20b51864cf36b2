# Tries on this repository what perfprune relies on and GitHub does not document. See
# docs/github-api.md. It leaves one comment on the given issue, and edits it on later runs.
name: Live check

on:
  workflow_dispatch:
    inputs:
      issue:
        description: The number of an issue to comment on
        required: true

permissions:
  actions: read
  contents: read
  issues: write
  pull-requests: read

concurrency: live-check

jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # git is the oracle
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go test -tags live -count=1 -v -run '^TestLive$' ./internal/githubapi
        env:
          GH_TOKEN: ${{ github.token }}
          LIVE_ISSUE: ${{ inputs.issue }}
