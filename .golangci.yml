version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # The option exists in encoding/json/v2, which staticcheck does not know yet.
      - linters: [staticcheck]
        text: unknown `embed` tag option
      # Repositories still use the old fields of a kustomization, so they must be read.
      - linters: [staticcheck]
        path: cmd/bulkhead/internal/files/
        text: "SA1019: spec\\."
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/bulkhead/bulkhead
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
