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

    # Imports point one way, and a package may not import from a line above its own:
    #
    #   cmd
    #   internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local}
    #   server
    #   graph, internal/transport
    #   internal/simulate
    #   internal/engine
    #   supervisor
    #   internal/work, internal/gate, internal/inference
    #   recovery, internal/budget
    #   internal/lease, internal/idempotency
    #   internal/{factory,inbox,notify,access,agenttemplate}
    #   internal/evidence, internal/feed, internal/model
    #   internal/store
    #   ent
    #   internal/definition
    #   internal/policy
    #   internal/expression, internal/outline
    #   internal/document
    #   internal/{domain,fault,ids,plaintext,procgroup,prompt}
    #
    # Each rule is named for a line, and closes it. Down to work and gate, it lists the only packages
    # that may import that line, so a new package starts out below. Further down, it lists those that may not.
    depguard:
      rules:
        command:
          files: [$all, "!${config-path}/cmd/**"]
          deny: [{pkg: github.com/andon/andon/cmd, desc: &upward it belongs to a higher layer}]
        programs:
          files: [$all, "!${config-path}/cmd/**", "!${config-path}/internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/demo, desc: *upward}
            - {pkg: github.com/andon/andon/internal/worker, desc: *upward}
            - {pkg: github.com/andon/andon/internal/hook, desc: *upward}
            - {pkg: github.com/andon/andon/internal/mcpgate, desc: *upward}
            - {pkg: github.com/andon/andon/internal/upstream, desc: *upward}
            - {pkg: github.com/andon/andon/internal/agent$, desc: *upward}
            - {pkg: github.com/andon/andon/internal/browser, desc: *upward}
            - {pkg: github.com/andon/andon/internal/eval, desc: *upward}
            - {pkg: github.com/andon/andon/internal/orderfile, desc: *upward}
            - {pkg: github.com/andon/andon/internal/overview, desc: *upward}
            - {pkg: github.com/andon/andon/internal/view, desc: *upward}
            - {pkg: github.com/andon/andon/internal/starter, desc: *upward}
            - {pkg: github.com/andon/andon/internal/local, desc: *upward}
        server:
          files: [$all, "!${config-path}/{cmd,server}/**", "!${config-path}/internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local}/**"]
          deny: [{pkg: github.com/andon/andon/server, desc: *upward}]
        api:
          files: [$all, "!${config-path}/{cmd,server,graph}/**", "!${config-path}/internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local,transport}/**"]
          deny:
            - {pkg: github.com/andon/andon/graph, desc: *upward}
            - {pkg: github.com/andon/andon/internal/transport, desc: *upward}
        simulate:
          files: [$all, "!${config-path}/{cmd,server,graph}/**", "!${config-path}/internal/{eval,view,simulate}/**"]
          deny: [{pkg: github.com/andon/andon/internal/simulate, desc: *upward}]
        engine:
          files: [$all, "!${config-path}/{cmd,server,graph}/**", "!${config-path}/internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local,transport,simulate,engine}/**"]
          deny: [{pkg: github.com/andon/andon/internal/engine, desc: *upward}]
        supervisor:
          files: [$all, "!${config-path}/{cmd,server,graph,supervisor}/**", "!${config-path}/internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local,transport,simulate,engine}/**"]
          deny: [{pkg: github.com/andon/andon/supervisor, desc: *upward}]
        work-and-gate:
          files: [$all, "!${config-path}/{cmd,server,graph,supervisor}/**", "!${config-path}/internal/{demo,worker,hook,mcpgate,upstream,agent,browser,eval,orderfile,overview,view,starter,local,transport,simulate,engine,work,gate,inference}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/work$, desc: *upward}
            - {pkg: github.com/andon/andon/internal/gate, desc: *upward}
            - {pkg: github.com/andon/andon/internal/inference, desc: *upward}
        recovery:
          files: ["${config-path}/ent/**", "${config-path}/internal/{lease,idempotency,factory,inbox,notify,access,agenttemplate,evidence,feed,model,store,definition,policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny:
            - {pkg: github.com/andon/andon/recovery, desc: *upward}
            - {pkg: github.com/andon/andon/internal/budget, desc: *upward}
        lease:
          files: ["${config-path}/ent/**", "${config-path}/internal/{factory,inbox,notify,access,agenttemplate,evidence,feed,model,store,definition,policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/lease, desc: *upward}
            - {pkg: github.com/andon/andon/internal/idempotency, desc: *upward}
        factory:
          files: ["${config-path}/ent/**", "${config-path}/internal/{evidence,feed,model,store,definition,policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/factory, desc: *upward}
            - {pkg: github.com/andon/andon/internal/inbox, desc: *upward}
            - {pkg: github.com/andon/andon/internal/notify, desc: *upward}
            - {pkg: github.com/andon/andon/internal/access, desc: *upward}
            - {pkg: github.com/andon/andon/internal/agenttemplate, desc: *upward}
        records:
          files: ["${config-path}/ent/**", "${config-path}/internal/{store,definition,policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/evidence, desc: *upward}
            - {pkg: github.com/andon/andon/internal/feed, desc: *upward}
            - {pkg: github.com/andon/andon/internal/model, desc: *upward}
        store:
          files: ["${config-path}/ent/**", "${config-path}/internal/{definition,policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny: [{pkg: github.com/andon/andon/internal/store, desc: *upward}]
        ent:
          files: ["${config-path}/internal/{definition,policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny: [{pkg: github.com/andon/andon/ent, desc: *upward}]
        definition:
          files: ["${config-path}/internal/{policy,expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny: [{pkg: github.com/andon/andon/internal/definition, desc: *upward}]
        policy:
          files: ["${config-path}/internal/{expression,outline,document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny: [{pkg: github.com/andon/andon/internal/policy, desc: *upward}]
        expression:
          files: ["${config-path}/internal/{document,domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/expression, desc: *upward}
            - {pkg: github.com/andon/andon/internal/outline, desc: *upward}
        document:
          files: ["${config-path}/internal/{domain,fault,ids,plaintext,procgroup,prompt}/**"]
          deny: [{pkg: github.com/andon/andon/internal/document, desc: *upward}]
        work:
          files: ["${config-path}/internal/work/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/gate, desc: &apart work and gate meet only in the layers above them}
        gate:
          files: ["${config-path}/internal/gate/**"]
          deny:
            - {pkg: github.com/andon/andon/internal/work$, desc: *apart}
        client:
          files: ["${config-path}/client/**"]
          list-mode: lax
          allow: [github.com/andon/andon/client]
          deny:
            - {pkg: github.com/andon/andon, desc: programs that import the client must not link the server}
        worker:
          files: ["${config-path}/internal/worker/**"]
          list-mode: lax
          allow:
            - github.com/andon/andon/client
            - github.com/andon/andon/internal/domain
            - github.com/andon/andon/internal/fault
            - github.com/andon/andon/internal/ids
            - github.com/andon/andon/internal/plaintext
            - github.com/andon/andon/internal/procgroup
            - github.com/andon/andon/internal/worker
          deny:
            - {pkg: github.com/andon/andon, desc: a worker reaches the server only through the client}
        invariant:
          files: ["${config-path}/internal/invariant/**"]
          deny:
            - {pkg: github.com/andon/andon/recovery, desc: a mistake in a rule must not be repeated in its check}
            - {pkg: github.com/andon/andon/internal/budget, desc: a mistake in a rule must not be repeated in its check}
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
