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
    #   internal/demo, internal/worker
    #   server
    #   graph, internal/transport
    #   internal/engine
    #   supervisor
    #   internal/work, internal/gate
    #   recovery, internal/budget
    #   internal/factory, internal/inbox, internal/access
    #   internal/evidence, internal/feed
    #   internal/store
    #   ent
    #   internal/definition
    #   internal/policy
    #   internal/document
    #   internal/domain, internal/fault, internal/ids
    #
    # Each "below" rule closes one line to the packages under it.
    depguard:
      rules:
        below-command:
          files:
            - "${config-path}/{server,graph,supervisor,recovery,ent}/**"
            - "${config-path}/internal/{demo,worker,transport,engine,work,gate,budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/cmd, desc: &upward it belongs to a higher layer}
        below-programs:
          files:
            - "${config-path}/{server,graph,supervisor,recovery,ent}/**"
            - "${config-path}/internal/{transport,engine,work,gate,budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/demo, desc: *upward}
            - {pkg: github.com/andon/andon/internal/worker, desc: *upward}
        below-server:
          files:
            - "${config-path}/{graph,supervisor,recovery,ent}/**"
            - "${config-path}/internal/{transport,engine,work,gate,budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/server, desc: *upward}
        below-api:
          files:
            - "${config-path}/{supervisor,recovery,ent}/**"
            - "${config-path}/internal/{engine,work,gate,budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/graph, desc: *upward}
            - {pkg: github.com/andon/andon/internal/transport, desc: *upward}
        below-engine:
          files:
            - "${config-path}/{supervisor,recovery,ent}/**"
            - "${config-path}/internal/{work,gate,budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/engine, desc: *upward}
        below-supervisor:
          files:
            - "${config-path}/{recovery,ent}/**"
            - "${config-path}/internal/{work,gate,budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/supervisor, desc: *upward}
        below-work-and-gate:
          files:
            - "${config-path}/{recovery,ent}/**"
            - "${config-path}/internal/{budget,factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/work$, desc: *upward}
            - {pkg: github.com/andon/andon/internal/gate, desc: *upward}
        below-recovery:
          files:
            - "${config-path}/ent/**"
            - "${config-path}/internal/{factory,inbox,access,evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/recovery, desc: *upward}
            - {pkg: github.com/andon/andon/internal/budget, desc: *upward}
        below-factory:
          files:
            - "${config-path}/ent/**"
            - "${config-path}/internal/{evidence,feed,store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/factory, desc: *upward}
            - {pkg: github.com/andon/andon/internal/inbox, desc: *upward}
            - {pkg: github.com/andon/andon/internal/access, desc: *upward}
        below-records:
          files:
            - "${config-path}/ent/**"
            - "${config-path}/internal/{store,definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/evidence, desc: *upward}
            - {pkg: github.com/andon/andon/internal/feed, desc: *upward}
        below-store:
          files:
            - "${config-path}/ent/**"
            - "${config-path}/internal/{definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/store, desc: *upward}
        below-ent:
          files:
            - "${config-path}/internal/{definition,policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/ent, desc: *upward}
        below-definition:
          files:
            - "${config-path}/internal/{policy,document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/definition, desc: *upward}
        below-policy:
          files:
            - "${config-path}/internal/{document,domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/policy, desc: *upward}
        below-document:
          files:
            - "${config-path}/internal/{domain,fault,ids}/**"
          deny:
            - {pkg: github.com/andon/andon/internal/document, desc: *upward}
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
            - github.com/andon/andon/internal/worker
          deny:
            - {pkg: github.com/andon/andon, desc: a worker reaches the server only through the client}
        pure:
          files: ["${config-path}/internal/{definition,policy,document}/**"]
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

formatters:
  enable: [gofmt, goimports]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
