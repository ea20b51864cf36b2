version: "2"

run:
  build-tags:
    - act
    - conformance
    - install
    - live
    - soak

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
