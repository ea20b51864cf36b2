name: perfprune
description: Clean stale commits out of a perf-test queue, and blame slowdowns on recent commits only.
branding:
  icon: scissors
  color: green

inputs:
  command:
    description: >-
      prune, attribute or run; or, on workflow_run, comment, which posts the finished run's
      comparison of a pull request.
    default: prune
  listing:
    description: >-
      For prune and run: the path of a log, a changelog or any list of commits, or the URL of a run, job,
      issue, pull request or comment. Default: the window's commits from history; on workflow_run,
      prune reads the finished run's log (false turns that off).
  results:
    description: >-
      For attribute: benchmark results, one on each line: a folder of entries named by commit
      hash, REV=FILE, a data.js or a CSV.
  benchmark:
    description: >-
      For run: the shell script that measures the commit in its working folder, such as ./bench.sh.
  token:
    description: The token for GitHub's API.
    default: ${{ github.token }}
  binary:
    description: >-
      The path or name of a perfprune program to run. Default: this release's, downloaded; else a
      build from source.
  mirror:
    description: The URL under which VERSION/ARCHIVE is downloaded, in place of GitHub's releases.
  repo:
    description: The local repository's folder. Head is then its HEAD, and not GITHUB_SHA.
  github:
    description: >-
      The repository on GitHub, as OWNER/NAME. Default: the workflow's.
  source:
    description: >-
      Where history comes from: auto (default), git or github.
  baseline:
    description: >-
      The commit to compare with: a revision, #PR, latest-tag[:GLOB] (default),
      changed:PATH[:REGEX], last-success[:WORKFLOW] or none.
  head:
    description: >-
      The newest commit that counts. Default: GITHUB_SHA, or the pull request's base.
  now:
    description: >-
      The date from which ages count. Default: the log's time, else the clock.
  pr:
    description: >-
      The number of the pull request under test, or false for none. Default: the event's.
  max-age:
    description: >-
      Drop what was merged longer ago than this: 36h, 14d, 2w.
  since:
    description: Drop what was merged before this date.
  path:
    description: Count only changes under these git pathspecs, one on each line.
  skip:
    description: >-
      Never queue these commits, #PRs or ranges A..B, one on each line.
  budget:
    description: Queue at most this many commits; none lifts the limit.
  measured:
    description: >-
      For prune: paths of commits that have results, one on each line: a listing, a store, a
      data.js, a CSV, or a folder of entries named by hash.
  keep:
    description: >-
      For prune: keep these commits or #PRs whatever the rules say, one on each line.
  order:
    description: >-
      For prune: the order of the queue: listed (default), newest or oldest.
  write:
    description: >-
      For prune: true removes the dropped entries from the listing's file.
  strict:
    description: >-
      For prune: true fails the step if any commit is unknown.
  threshold:
    description: >-
      For attribute and run: the smallest change to report. Default: 5%.
  metric:
    description: >-
      For attribute and run: look only at metrics that match these globs, one on each line.
  higher-is-better:
    description: >-
      For attribute and run: globs of metrics for which higher is better, one on each line.
  lower-is-better:
    description: >-
      For attribute and run: globs of metrics for which lower is better, one on each line.
  fail-on-regression:
    description: >-
      For attribute and run: true fails the step if a metric got worse in the window, or if the
      newest run failed.
  build:
    description: >-
      For run: a shell script that prepares a checkout, and is not timed.
  wall-time:
    description: >-
      For run: true measures the benchmark's elapsed time too.
  timeout:
    description: >-
      For run: the limit for one build or one run, such as 30m.
  time-limit:
    description: >-
      For run: start nothing that would end later than this, such as 5h. The next job goes on.
  store:
    description: >-
      For run: where results and findings are kept: branch:NAME on origin, or a folder.
      Default: .perfprune, which a hosted runner forgets.
  accept:
    description: >-
      For run: commits or #PRs whose regressions are intended, one on each line.
  notify:
    description: >-
      For run: true comments on the pull request of each confirmed culprit.
  verbose:
    description: true lists every commit in the step's log.
  output:
    description: A file to write the report to as well.
  format:
    description: >-
      The format of that file: text (default), json, markdown, listing or matrix; source for
      prune; html for attribute and run.
  comment:
    description: >-
      The number of the pull request or issue to comment on, or false for none. Default: the
      event's pull request.
  comment-key:
    description: >-
      Tells one report on a thread from another. Default: the command's name.
  config:
    description: >-
      The file to read policy from. Default: .github/perfprune.yml.

outputs:
  listing:
    description: >-
      The path of the queue: a hash and a subject on each line. For attribute, the commits to
      measure next.
    value: ${{ steps.run.outputs.listing }}
  matrix:
    description: The queue as a matrix of at most 256 jobs, each with sha, pr and base.
    value: ${{ steps.run.outputs.matrix }}
  queued:
    description: How many commits the queue has. An empty matrix is an error, so test this first.
    value: ${{ steps.run.outputs.queued }}
  kept:
    description: >-
      For prune: how many commits were kept, queued or not.
    value: ${{ steps.run.outputs.kept }}
  dropped:
    description: >-
      For prune: how many were dropped.
    value: ${{ steps.run.outputs.dropped }}
  deferred:
    description: >-
      For prune: how many were left for a later run.
    value: ${{ steps.run.outputs.deferred }}
  regressions:
    description: >-
      For attribute: how many metrics got worse in the window. For run: how many regressions are
      new or, on a pull request that is not accepted, how many metrics are worse.
    value: ${{ steps.run.outputs.regressions }}
  culprits:
    description: >-
      For run: the culprits of the new regressions, as a JSON list of objects with sha and pr.
    value: ${{ steps.run.outputs.culprits }}
  baseline:
    description: The baseline's commit hash, or empty if there is none.
    value: ${{ steps.run.outputs.baseline }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.report }}
  comment-url:
    description: The comment's address, or empty if there is none.
    value: ${{ steps.run.outputs.comment-url }}

runs:
  using: composite
  steps:
    - id: install
      name: Install perfprune
      shell: sh
      # In a container, only the variable has the action's path as the step sees it.
      run: sh "$GITHUB_ACTION_PATH/internal/action/install.sh"
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_MIRROR: ${{ inputs.mirror }}
    - id: run
      name: Run perfprune
      shell: sh
      run: exec "$PERFPRUNE_BINARY" action
      env:
        PERFPRUNE_BINARY: ${{ steps.install.outputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LISTING: ${{ inputs.listing }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_BENCHMARK: ${{ inputs.benchmark }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_GITHUB: ${{ inputs.github }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_NOW: ${{ inputs.now }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_MAX_AGE: ${{ inputs.max-age }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_MEASURED: ${{ inputs.measured }}
        INPUT_KEEP: ${{ inputs.keep }}
        INPUT_ORDER: ${{ inputs.order }}
        INPUT_WRITE: ${{ inputs.write }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_HIGHER_IS_BETTER: ${{ inputs.higher-is-better }}
        INPUT_LOWER_IS_BETTER: ${{ inputs.lower-is-better }}
        INPUT_FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_WALL_TIME: ${{ inputs.wall-time }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_TIME_LIMIT: ${{ inputs.time-limit }}
        INPUT_STORE: ${{ inputs.store }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_NOTIFY: ${{ inputs.notify }}
        INPUT_VERBOSE: ${{ inputs.verbose }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_CONFIG: ${{ inputs.config }}
