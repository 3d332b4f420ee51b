version: "2"
run:
  build-tags: [dependencies, emulated]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (*bufio.Writer).Write # Flush returns the first error
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      locale: ""
    staticcheck:
      dot-import-whitelist:
        - github.com/lcttrace/lcttrace/internal/tracetest
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
