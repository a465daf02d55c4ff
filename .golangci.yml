version: "2"

run:
  timeout: 10m
  build-tags: [compat, mutants]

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

    # The direction of imports, which docs/architecture.md draws. Each rule allows the parts of this module that a group stands on.
    depguard:
      rules:
        base:
          files: ["${config-path}/internal/base/**"]
          list-mode: lax
          allow: [&base github.com/andon/andon/internal/base/]
          deny: [&upward {pkg: github.com/andon/andon, desc: imports point down the diagram in docs/architecture.md}]
        spec:
          files: ["${config-path}/internal/spec/**"]
          list-mode: lax
          allow: [*base, &spec github.com/andon/andon/internal/spec/]
          deny: [*upward]
        llm:
          files: ["${config-path}/internal/llm/**"]
          list-mode: lax
          allow: [*base, *spec, &llm github.com/andon/andon/internal/llm]
          deny: [*upward]
        storage:
          files: ["${config-path}/{internal/storage,ent}/**"]
          list-mode: lax
          allow: [*base, *spec, &ent github.com/andon/andon/ent, &storage github.com/andon/andon/internal/storage/]
          deny: [*upward]
        under-runs:
          files: ["${config-path}/internal/engine/{runs,budget,factory,grant,total,access,openid,inbox,notify,presence,runlog,metrics,tracing}/**"]
          list-mode: lax
          allow: [*base, *spec, *llm, *ent, *storage, github.com/andon/andon/internal/engine/]
          deny: [*upward]
        under-work:
          files: ["${config-path}/{recovery,internal/engine/work,internal/engine/restore,internal/engine/inference}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/engine/gate, desc: &aboveWork this stands on work and recovery}
            - {pkg: github.com/andon/andon/supervisor, desc: *aboveWork}
        engine:
          files: ["${config-path}/{internal/engine,recovery,supervisor}/**"]
          list-mode: lax
          allow: [*base, *spec, *llm, *ent, *storage, &engine github.com/andon/andon/internal/engine, &recovery github.com/andon/andon/recovery, &supervisor github.com/andon/andon/supervisor]
          deny: [*upward]
        simulate:
          files: ["${config-path}/{internal/simulate,graph}/**"]
          list-mode: lax
          allow: [*base, *spec, *llm, *ent, *storage, *engine, *recovery, *supervisor, github.com/andon/andon/internal/simulate, &graph github.com/andon/andon/graph]
          deny: [*upward]
        eval:
          files: ["${config-path}/internal/eval/**"]
          list-mode: lax
          allow: [*base, *spec, *llm, *ent, *storage, *engine, *recovery, *supervisor, &client github.com/andon/andon/client, github.com/andon/andon/internal/eval]
          deny: [*upward]
        server:
          files: ["${config-path}/server/**"]
          list-mode: lax
          allow: [*base, *spec, *llm, *ent, *storage, *engine, *recovery, *supervisor, *graph, github.com/andon/andon/web]
          deny: [*upward]
        client:
          files: ["${config-path}/client/**"]
          list-mode: lax
          allow: [*client]
          deny: [{pkg: github.com/andon/andon, desc: programs that import the client must not link the server}]
        agent:
          files: ["${config-path}/internal/agent/**"]
          list-mode: lax
          allow: [*base, *spec, *client, github.com/andon/andon/internal/agent/]
          deny: [{pkg: github.com/andon/andon, desc: the agent's side reaches the server only through the client}]
        pure:
          files: ["${config-path}/internal/spec/**", "${config-path}/internal/base/{document,domain}/**"]
          list-mode: lax
          allow: [net/url, net/netip]
          deny:
            - {pkg: database, desc: &pure this package does no I/O}
            - {pkg: net, desc: *pure}
            - {pkg: os, desc: *pure}
        # Each package that can reach one of these libraries' types compiles their methods again.
        heavy:
          files: ["!${config-path}/internal/{llm/sdk,storage/feed/redisrelay}/**"]
          deny:
            - {pkg: github.com/redis/go-redis, desc: keep it in redisrelay}
            - {pkg: github.com/openai/openai-go, desc: &sdk keep it in llm/sdk}
            - {pkg: github.com/anthropics/anthropic-sdk-go, desc: *sdk}
            - {pkg: github.com/andon/andon/internal/test/, desc: this is for tests}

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
