version: "2"

run:
  timeout: 10m

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errcheck
    - errorlint
    - gochecknoinits
    - gocritic
    - govet
    - ineffassign
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - staticcheck
    - testifylint
    - unconvert
    - unparam
    - unused
    - usetesting

  settings:
    errcheck:
      # A failed write to a terminal leaves nowhere to report it.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true

    # The direction of imports, which docs/architecture.md draws. Each rule says what of this module a group may import.
    depguard:
      rules:
        base:
          files: ["${config-path}/internal/base/**"]
          list-mode: lax
          allow: [&base github.com/andon/andon/internal/base/]
          deny: [&upward {pkg: github.com/andon/andon, desc: imports point downward in the diagram of docs/architecture.md}]
        spec:
          files: ["${config-path}/internal/spec/**"]
          list-mode: lax
          allow: [*base, &spec github.com/andon/andon/internal/spec/]
          deny: [*upward]
        pure:
          files: ["${config-path}/internal/spec/**", "${config-path}/internal/base/{document,domain}/**"]
          list-mode: lax
          allow: [net/url, net/netip]
          deny:
            - {pkg: database, desc: &pure this package does no I/O}
            - {pkg: net, desc: *pure}
            - {pkg: os, desc: *pure}

  exclusions:
    generated: strict
    rules:
      # Tests, and the packages that support them, may import anything.
      - path: (_test\.go$|^internal/test/|test/[^/]+\.go$)
        linters: [depguard]
      # The harness is the vocabulary in which tests are written.
      - path: _test\.go$
        source: internal/test/servertest
        text: dot.imports

formatters:
  enable: [gofmt, goimports]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
