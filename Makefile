PREFIX ?= /usr/local
BIN ?= bin
DIST ?= dist
COMMANDS := scan-secrets import-check mcp-guard
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
BUILD := go build -ldflags '-X github.com/memsweep/memsweep/internal/cli.version=$(VERSION)'
ARCHIVE := memsweep-$(or $(VERSION),source)-$(shell go env GOOS)-$(shell go env GOARCH)
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

# The property tests repeat the same cases. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

.PHONY: build demo test race soak lint fuzz bench rules install dist clean

# Only SQLite needs cgo. Without it the other two commands are static and start sooner.
build:
	$(BUILD) -o $(BIN)/ ./cmd/scan-secrets
	CGO_ENABLED=0 $(BUILD) -o $(BIN)/ ./cmd/import-check ./cmd/mcp-guard

demo: build
	@mkdir -p build/demo
	@go run ./internal/tools/demo build/demo/memory.db
	$(BIN)/scan-secrets --fail-on never build/demo/memory.db -o build/demo/report.md -o build/demo/report.json -o build/demo/report.csv
	@echo "The reports are in build/demo: report.md for a reviewer, report.json for scripts, report.csv."

test:
	go test ./...
	go test -tags purego ./detectors ./redact

race:
	go test -race ./...

soak:
	go test ./cmd/mcp-guard -run ServeSoak -soak 1m -v

lint:
	golangci-lint run ./...
	go vet ./...

FUZZTIME ?= 1m
fuzz:
	@set -e; git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target in $$(dirname $$file)"; \
		go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x; \
	done

bench: build
	go run ./internal/tools/bench -bin $(BIN) $(BENCHFLAGS)
ifndef BENCHFLAGS
	go test -p 1 -run '^$$' -bench . -cpu 1 -count 5 ./guard ./redact
	go test -run '^$$' -bench Prose -cpu 1 ./internal/inspect
	go test -run '^$$' -bench Serve ./cmd/mcp-guard
endif

rules: build
	$(BIN)/scan-secrets detectors --format markdown > docs/rules.md

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(addprefix $(BIN)/,$(COMMANDS)) '$(DESTDIR)$(PREFIX)/bin'
	@set -e; share='$(DESTDIR)$(PREFIX)/share'; \
	install -d "$$share/bash-completion/completions" "$$share/zsh/site-functions" "$$share/fish/vendor_completions.d"; \
	for command in $(COMMANDS); do \
		$(BIN)/$$command completion bash > "$$share/bash-completion/completions/$$command"; \
		$(BIN)/$$command completion zsh > "$$share/zsh/site-functions/_$$command"; \
		$(BIN)/$$command completion fish > "$$share/fish/vendor_completions.d/$$command.fish"; \
	done

dist:
	rm -rf $(DIST)/memsweep-* $(DIST)/SHA256SUMS
	$(MAKE) install DESTDIR= PREFIX=$(DIST)/$(ARCHIVE)
	tar -cf - README.md ARCHITECTURE.md CHANGELOG.md LICENSE docs examples */example_test.go report/report.schema.json | tar -xf - -C $(DIST)/$(ARCHIVE)
	cd $(DIST)/$(ARCHIVE) && $(SHA256) bin/* > SHA256SUMS
	cd $(DIST) && tar -czf $(ARCHIVE).tar.gz $(ARCHIVE) && rm -r $(ARCHIVE) && $(SHA256) $(ARCHIVE).tar.gz > SHA256SUMS

clean:
	rm -rf bin build dist
