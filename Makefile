# Go tools are pinned in tools/go.mod, apart from the server's own dependencies.
TOOL := go tool -modfile=$(CURDIR)/tools/go.mod

# Narrow `make test` or `make lint-go` with, for example, PKG=./store/... TESTFLAGS='-run Drag'.
PKG ?= ./...
TESTFLAGS ?=
# Property tests repeat from this seed, and 0 draws a new one.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE := true
EACH_MODULE := $(if $(filter ./...,$(PKG)),tools/each-module.sh)

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: run
run: build ## Serve a demo on an embedded PostgreSQL, and print a signed-in GraphiQL address
	bin/docket serve --demo

.PHONY: run-search
run-search: build ## Serve the demo with the example search service and a private RabbitMQ
	go build -C examples/search-service -o $(CURDIR)/bin/search-service .
	go build -o bin/run-search ./examples/run-search
	bin/run-search

.PHONY: portal
portal: build examples/portal/node_modules ## Serve the example portal on the demo
	tools/portal.sh

.PHONY: build
build: ## Build bin/docket
	go build -o bin/docket ./server/cmd/docket

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: dist
dist: ## Build static binaries for Linux and macOS in dist/
	rm -rf dist
	for platform in $(PLATFORMS); do \
	  CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -trimpath -o dist/docket-$$platform \
	    -ldflags "-s -w -X $$(go list -m)/server.version=$(VERSION)" ./server/cmd/docket || exit; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) docket-* > SHA256SUMS

.PHONY: verify-dist
verify-dist: ## Check that a release binary and go install work with no checkout
	tools/check-dist.sh

.PHONY: test-race
test-race: ## Run the tests under the race detector, and fail on a leaked goroutine
	DOCKET_TEST_LEAKS=1 $(MAKE) test TESTFLAGS="-race $(TESTFLAGS)"

# The server builds and runs without Node, so without it the tests that need it skip themselves.
.PHONY: test
test: $(if $(shell command -v npm),node_modules examples/portal/node_modules) ## Run the tests, then list those left out and what each needs
	$(TOOL) gotestsum --format-hide-empty-pkg --raw-command -- $(EACH_MODULE) go test -json -count=1 -vet=off $(TESTFLAGS) $(PKG)

.PHONY: bench bench-docs
bench: build ## Time Docket beside its peers; BENCHFLAGS=--help lists the choices
	go build -o bin/bench ./bench
	bin/bench $(BENCHFLAGS)

bench-docs: ## Write the last benchmark's results into docs/performance.md
	go run ./bench --publish docs/performance.md $(BENCHFLAGS)

.PHONY: lint lint-go lint-web lint-shell
lint: lint-go lint-web lint-shell ## Lint Go, TypeScript, JavaScript, CSS and shell

lint-go:
	$(EACH_MODULE) $(TOOL) golangci-lint run $(PKG)

lint-web: node_modules examples/portal/node_modules
	npx biome check --error-on-warnings
	cd examples/portal && npm run --silent check

lint-shell:
	shellcheck .ci/run $$(git ls-files '*.sh')

.PHONY: format
format: node_modules ## Format all code
	$(EACH_MODULE) $(TOOL) golangci-lint fmt $(PKG)
	npx biome check --write

.PHONY: generate generate-go generate-graphiql generate-portal
generate: generate-go generate-graphiql generate-portal ## Regenerate everything that is generated and committed

generate-go:
	go run ./graph/generate

generate-graphiql: server/graphiql/web/node_modules
	cd server/graphiql/web && npm run --silent build

generate-portal: examples/portal/node_modules
	cd examples/portal && npm run --silent generate

.PHONY: tidy
tidy:
	tools/each-module.sh go mod tidy
	cd tools && go mod tidy

.PHONY: verify verify-generated verify-schema
verify: verify-generated verify-schema ## Check that generated files are current and that the schema breaks no client

verify-generated:
	tools/unchanged.sh $(MAKE) generate tidy

verify-schema: node_modules
	tools/schema-diff.sh $(SCHEMA_BASE)

# npm leaves the folder's time alone when nothing in it changed.
NPM_CI = cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && touch node_modules

node_modules: package-lock.json
	$(NPM_CI)

%/node_modules: %/package-lock.json
	$(NPM_CI)
