version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - nosprintfhostport
    - revive
    - rowserrcheck
    - sloglint
    - testifylint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    # Imports run one way: server -> graph -> connector -> store/<feature> -> store.
    # Tests, and the helper packages named *test, may reach up to start what they test.
    depguard:
      rules:
        graph:
          files: ["${base-path}/graph/**", "!$test", "!**/*test/*.go"]
          deny:
            - { pkg: github.com/docket/docket/server, desc: server imports graph }
        files:
          files: ["${base-path}/importer/**", "${base-path}/exporter/**", "!$test"]
          deny:
            - { pkg: github.com/docket/docket/server, desc: server imports the importer and the exporter }
            - { pkg: github.com/docket/docket/graph, desc: files are read and written through store }
        connector:
          files: ["${base-path}/connector/**", "!$test", "!**/*test/*.go"]
          deny:
            - { pkg: github.com/docket/docket/server, desc: server imports connector }
            - { pkg: github.com/docket/docket/graph, desc: graph imports connector }
        store:
          files: ["${base-path}/store/**", "${base-path}/migrations/**", "!$test", "!**/*test/*.go"]
          deny:
            - { pkg: github.com/docket/docket/server, desc: server imports store }
            - { pkg: github.com/docket/docket/graph, desc: graph imports store }
            - { pkg: github.com/docket/docket/connector, desc: connector imports store }
        store-root:
          files: ["${base-path}/store/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/docket/docket/store/access
            - github.com/docket/docket/store/budget
            - github.com/docket/docket/store/fair
            - github.com/docket/docket/store/fault
            - github.com/docket/docket/store/textkey
          deny:
            - { pkg: github.com/docket/docket/store/, desc: features import store }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^bun\.(Select|Insert|Update|Delete)Query\.(Scan|ScanAndCount|Exec|Rows|Count|Exists|DB)$
          msg: a Bun query has no connection; run it on a store.Tx, as with Queue, Exec or store.All
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
        - (github.com/uptrace/bun.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error, float-compare]

  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # The schema documents resolvers, and gqlgen's interfaces fix their parameters.
      - path: ^graph/[^/]+\.go$
        linters: [revive]
        text: ^unused-parameter
      # One comment covers each group of aliases that gqlgen binds by name.
      - path: ^graph/model/
        linters: [revive]
        text: comment on exported type \w+Edge should be of the form
      # One comment covers each block of aliases for the schema's connections.
      - path: ^graph/model/
        linters: [revive]
        text: ^exported. comment on exported type \w+Connection

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
