NODE_PROJECTS := internal/test/conformance sdk/typescript examples web
NODE_MODULES := $(NODE_PROJECTS:%=%/node_modules/.package-lock.json) sdk/typescript/dist/index.js
VENV := sdk/python/.venv
# Debian's python3 cannot make a virtual environment without the package python3-venv.
HAS_PYTHON := $(shell python3 -c 'import ensurepip, sys; sys.version_info >= (3, 11) and print("yes")' 2>/dev/null)
CHROMIUM := $(shell command -v chromium || command -v chromium-browser || command -v google-chrome)
# The versions of Python's MCP SDK conflict, so each has an environment of its own.
MCP_VENVS := $(patsubst %.txt,%.venv/installed,$(wildcard internal/agent/mcpgate/testdata/python/mcp-*.txt))

# For example: make test-go TESTFLAGS=-race PACKAGES=./supervisor
PACKAGES ?= ./...
TESTFLAGS ?=

# For example: make dist VERSION=v1.2.3 PLATFORMS='linux/amd64 darwin/arm64'
VERSION = $(shell git describe --tags --match 'v*' --always --dirty)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build dist freeze test test-go test-dashboard test-agents test-model compat mutants fuzz-api chaos bench lint generate dashboard notices check-generated
.PHONY: lint-python generate-python python-pins

# Like a release, this has no tables for a debugger. The clients of the providers and of Redis are half of
# the compiler's work, and wait on a network, so they are compiled without inlining.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags=-s -gcflags=all=-dwarf=false \
		$(foreach owner,anthropics openai redis,'-gcflags=github.com/$(owner)/...=-dwarf=false -l') -o bin/ ./cmd/andon

dist:
	@packaging/dist.sh '$(VERSION)' $(PLATFORMS)

# See docs/compatibility.md. For example: make freeze VERSION=v1.2.3
freeze:
	@packaging/freeze.sh '$(VERSION)'

test: test-go test-dashboard

# Tests that need a missing program skip themselves, and write the reason to a log.
# "lint" runs vet, which here would first analyse every dependency. Some packages mostly wait on
# other processes, so two run for each core, and the longest can take ten minutes on a small machine.
test-go test-dashboard: export GOGC ?= 300
test-go: $(if $(shell command -v npm),$(NODE_MODULES)) $(if $(HAS_PYTHON),$(VENV)/installed $(MCP_VENVS))
	@skips=$$(mktemp) && trap 'rm -f "$$skips"' EXIT || exit; \
	TESTENV_SKIP_LOG="$$skips" go test -vet=off -timeout 20m -p $$((2 * $$(getconf _NPROCESSORS_ONLN))) $(TESTFLAGS) $(PACKAGES); status=$$?; \
	if [ -s "$$skips" ]; then \
		echo; sort "$$skips" | uniq -c | while read -r count reason; do \
			echo "SKIPPED $$count test(s) because $$reason"; \
		done; \
	else \
		echo; echo "No test was skipped for want of a program."; \
	fi; \
	exit $$status

test-dashboard: $(if $(shell command -v npm),$(NODE_MODULES))
ifneq ($(or $(CI),$(and $(CHROMIUM),$(shell command -v npm),$(shell command -v python3))),)
	npm --prefix web test
else
	@echo "SKIPPED the dashboard's tests, which need Chromium, Node.js and Python 3 on PATH."
endif

# Runs Claude Code, Codex and Gemini CLI from PATH against scripted models, with no network but loopback.
# For example: make test-agents RUN=BadNight
test-agents:
	go test -count=1 -vet=off -timeout 0 -v ./cmd/andon -run 'RealCodingAgents.*$(RUN)' -exec $(CURDIR)/cmd/andon/testdata/offline.sh

# Serves a real model with llama-server from PATH, and tries Andon with it. See docs/evaluation.md.
# For example: make test-model MODEL=HuggingFaceTB/SmolLM2-360M-Instruct RUN=commands/guardian
test-model: MODEL ?= HuggingFaceTB/SmolLM2-135M-Instruct
test-model:
	go test -count=1 -vet=off -timeout 0 -v ./internal/test/realmodel -run 'RealModel/$(RUN)' \
		-model '$(if $(filter %.gguf,$(MODEL)),$(abspath $(MODEL)),$(MODEL))'

# Holds the APIs to each release's, with tools that take too long to build for "make test".
compat: internal/test/conformance/node_modules/.package-lock.json
	OASDIFF=$$(go tool -modfile=tools/oasdiff.mod -n oasdiff) \
		go test -count=1 -vet=off -tags compat -run '^Test(Released|WhatBreaks)' ./internal/test/compat

# Builds the engine without each of its safeguards, and expects the checker of invariants to notice.
mutants:
	go test -count=1 -vet=off -tags mutants -run Safeguard ./internal/test/robustness

# The tests have a short round of this. For example: make fuzz-api SEED=7 CASES=100
fuzz-api: $(VENV)/installed
	go test -count=1 -vet=off -timeout 0 -v ./server -run Schemathesis -schemathesis.seed $(or $(SEED),1) -schemathesis.cases $(or $(CASES),30)

# The tests have a short round of this, and do not judge how long a recovery takes.
chaos:
	go test -count=1 -timeout 0 -v ./internal/test/robustness/chaos -parallel 1 -timed -faults 104 -workers 32 -hosted 8 -operations 50000 -outage 4s

# For example: make bench BENCHFLAGS='-rows action -store postgres -v'
bench: build
	go test -C bench ./...
	CGO_ENABLED=0 go run -C bench . $(BENCHFLAGS)

lint: $(NODE_MODULES) lint-python
	go vet -tags compat,mutants $(PACKAGES)
	go tool -modfile=tools/go.mod golangci-lint run $(PACKAGES)
	go vet -C bench ./...
	linter=$$(go tool -modfile=tools/go.mod -n golangci-lint) && cd bench && "$$linter" run ./...
	for project in $(NODE_PROJECTS); do npm --prefix $$project run lint || exit; done

# The examples' files have the same names, so mypy takes a folder at a time.
lint-python: $(VENV)/installed
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	for folder in $(sort $(dir $(shell git ls-files --cached --others --exclude-standard '*.py'))); do \
		$(VENV)/bin/mypy $$folder*.py || exit; \
	done

# gqlgen loads ent's output, and needs go.mod to cover it.
generate: $(NODE_MODULES)
	go generate ./ent
	go mod tidy
	go run ./graph/generate
	go generate ./client
	$(MAKE) --no-print-directory generate-python
	npm --prefix examples/partner-feed run generate
	npm --prefix sdk/typescript run generate
	npm --prefix web run generate
	go run ./packaging/notices

generate-python: $(VENV)/installed
	cd sdk/python && .venv/bin/python generate.py

# Moves every Python tool and library to its latest version.
python-pins: $(VENV)/installed
	cd sdk/python && .venv/bin/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file requirements.txt

notices: web/node_modules/.package-lock.json
	go run ./packaging/notices

# The build is committed, and every rebuild adds it to the history again. Run this when a change is finished.
dashboard: $(NODE_MODULES)
	npm --prefix web run build

# Comparing checksums, not commits, lets this run on uncommitted work.
CHECKSUMS := git ls-files -z --cached --others --exclude-standard | sort -z | xargs -0 cksum 2>&1

check-generated:
	@before=$$(mktemp) && trap 'rm -f "$$before"' EXIT || exit; \
	git rev-parse --git-dir >/dev/null || exit; \
	$(CHECKSUMS) | cat >"$$before"; \
	$(MAKE) --no-print-directory generate dashboard || exit; \
	$(CHECKSUMS) | diff "$$before" - || { \
		echo 'The files above were out of date. "make generate dashboard" has rewritten them; commit the result.' >&2; \
		exit 1; \
	}

# The examples link to the package and import its build, which installing them runs again.
examples/node_modules/.package-lock.json: | sdk/typescript/dist/index.js
sdk/typescript/dist/index.js: sdk/typescript/node_modules/.package-lock.json $(wildcard sdk/typescript/src/*.ts sdk/typescript/src/*/*.ts)
	npm --prefix sdk/typescript run prepare

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci --loglevel error

# One environment has the package, its tools and the examples' frameworks. uv installs them in a tenth of pip's time.
$(VENV)/installed: sdk/python/requirements.txt sdk/python/pyproject.toml
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check $$(grep '^uv==' $<)
	$(VENV)/bin/uv pip install --quiet --python $(VENV) --no-deps --requirements $<
	$(VENV)/bin/uv pip install --quiet --python $(VENV) --no-deps --no-build-isolation --editable sdk/python
	touch $@

$(MCP_VENVS): %.venv/installed: %.txt | $(VENV)/installed
	python3 -m venv --clear --without-pip $*.venv
	$(VENV)/bin/uv pip install --quiet --python $*.venv --no-deps --requirements $<
	touch $@
