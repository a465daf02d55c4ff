CONFORMANCE := internal/conformance
NODE_MODULES := $(CONFORMANCE)/node_modules/.package-lock.json

# For example: make test TESTFLAGS=-race PACKAGES=./supervisor
PACKAGES ?= ./...
TESTFLAGS ?=

.PHONY: build test lint generate check-generated

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/andon

# Tests that need a missing program skip themselves, and write the reason to a log.
test: $(if $(shell command -v npm),$(NODE_MODULES))
	@skips=$$(mktemp) && trap 'rm -f "$$skips"' EXIT || exit; \
	TESTENV_SKIP_LOG="$$skips" go test $(TESTFLAGS) $(PACKAGES); status=$$?; \
	if [ -s "$$skips" ]; then \
		echo; sort "$$skips" | uniq -c | while read -r count reason; do \
			echo "SKIPPED $$count test(s) because $$reason"; \
		done; \
	else \
		echo; echo "No test was skipped for want of PostgreSQL, Redis or Node.js."; \
	fi; \
	exit $$status

lint: $(NODE_MODULES)
	go vet $(PACKAGES)
	go tool -modfile=tools/go.mod golangci-lint run $(PACKAGES)
	npm --prefix $(CONFORMANCE) run lint

# gqlgen loads ent's output, and needs go.mod to cover it.
generate:
	go generate ./ent
	go mod tidy
	go tool gqlgen generate
	go generate ./client

# Comparing checksums, not commits, lets this run on uncommitted work.
CHECKSUMS := git ls-files -z --cached --others --exclude-standard | sort -z | xargs -0 cksum 2>&1

check-generated:
	@before=$$(mktemp) && trap 'rm -f "$$before"' EXIT || exit; \
	git rev-parse --git-dir >/dev/null || exit; \
	$(CHECKSUMS) | cat >"$$before"; \
	$(MAKE) --no-print-directory generate || exit; \
	$(CHECKSUMS) | diff "$$before" - || { \
		echo 'The files above were out of date. "make generate" has rewritten them; commit the result.' >&2; \
		exit 1; \
	}

$(NODE_MODULES): $(CONFORMANCE)/package-lock.json
	npm --prefix $(CONFORMANCE) ci
