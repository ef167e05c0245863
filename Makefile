# Linters and outside programs are installed under .tools, and found there first.
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(PATH)

GOLANGCI_LINT := v2.13.2
# Kustomize can load Go plugins, which valuesls never does. Linking that in makes the binary a third larger.
NO_PLUGINS := -tags kustomize_disable_go_plugin_support
# The binary is to stay under 80 MB. Less padding between its functions saves nearly one.
SMALL := -s -w -funcalign=16
BINARY := $(CURDIR)/bin/valuesls

.PHONY: build test lint race cross tools bench dist vsix screenshot

build:
	go build $(NO_PLUGINS) -ldflags='$(SMALL)' -o $(BINARY) ./cmd/valuesls

test: lint build
	VALUESLS_BINARY=$(BINARY) go test -timeout 30m ./...

lint: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)
	$(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/golangci-lint run
	scripts/lint-editors.sh
	scripts/lint-action.sh

# The packages that share state between goroutines, and the binary under its end-to-end tests.
race:
	go build -race -o $(BINARY)-race ./cmd/valuesls
	VALUESLS_BINARY=$(BINARY)-race go test -race -short -timeout 30m ./analysis ./analysis/internal/worker ./server/... ./cmd/valuesls/e2e/lsp

cross:
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go vet ./...
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./...

# Editors, Helm, Terraform and an API server, for the tests that drive them.
tools:
	scripts/tools.sh $(TOOLS)

# CHARTS is a folder of charts, and REPOSITORIES lists Git work trees.
CHARTS ?= testdata/charts
bench: build
	go run ./cmd/valuesls/internal/bench -binary $(BINARY) $(BENCHFLAGS) $(CHARTS)
ifdef REPOSITORIES
	VALUESLS_BINARY=$(BINARY) go test ./analysis -run '^$$' -bench Repositories -benchtime 1x -timeout 0 -repositories '$(abspath $(REPOSITORIES))'
endif

dist:
	scripts/dist.sh

vsix: dist
	$(MAKE) -C editors vsix

screenshot: build
	$(MAKE) -C editors screenshot

$(TOOLS)/golangci-lint-$(GOLANGCI_LINT):
	GOBIN=$@.new go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
	mv $@.new $@
