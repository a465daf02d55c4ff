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

    # The direction of imports is the table in docs/architecture.md, which internal/architecture tests.
    # These rules are what an order cannot say.
    depguard:
      rules:
        client:
          files: ["${config-path}/client/**"]
          list-mode: lax
          allow: [github.com/andon/andon/client]
          deny: [{pkg: github.com/andon/andon, desc: programs that import the client must not link the server}]
        worker:
          files: ["${config-path}/internal/worker/**"]
          list-mode: lax
          allow:
            - github.com/andon/andon/client
            - github.com/andon/andon/internal/domain
            - github.com/andon/andon/internal/plaintext
            - github.com/andon/andon/internal/procgroup
            - github.com/andon/andon/internal/secret
            - github.com/andon/andon/internal/wait
          deny: [{pkg: github.com/andon/andon, desc: a worker reaches the server only through the client}]
        work:
          files: ["${config-path}/internal/work/**"]
          deny: [{pkg: github.com/andon/andon/internal/gate, desc: work and gate meet only in the layers above them}]
        pure:
          files: ["${config-path}/internal/{definition,policy,expression,outline,document}/**"]
          deny:
            - {pkg: database, desc: &pure this package does no I/O}
            - {pkg: net, desc: *pure}
            - {pkg: os, desc: *pure}

  exclusions:
    generated: strict
    rules:
      # Tests, and the packages that support them, may import anything.
      - path: (_test\.go$|^internal/testenv/|test/[^/]+\.go$)
        linters: [depguard]
      # The harness is the vocabulary in which tests are written.
      - path: _test\.go$
        source: internal/servertest
        text: dot.imports

formatters:
  enable: [gofmt, goimports]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
