# Builds and checks the editor clients. The top Makefile provides the server's binaries and the tools on PATH.
DIST := ../dist
MODULES := vscode/node_modules/.package-lock.json

# VS Code's name of each platform, and Go's.
TARGETS := linux-x64 linux-arm64 darwin-x64 darwin-arm64 win32-x64 win32-arm64
server = $(DIST)/bin/$(subst -,_,$(subst x64,amd64,$(subst win32,windows,$1)))/valuesls$(if $(findstring win32,$1),.exe)

.PHONY: lint modules vsix screenshot

lint: modules
	cd vscode && npm run --silent lint
	VIMRUNTIME="$$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit)"; export VIMRUNTIME; \
	logs="$$(mktemp -d)"; trap 'rm -rf "$$logs"' EXIT; \
	lua-language-server --check=neovim --checklevel=Hint --check_format=pretty --logpath="$$logs" --metapath="$$logs"

modules: $(MODULES)

$(MODULES): vscode/package-lock.json
	cd vscode && npm ci --ignore-scripts

# A package is made for each server that has been built, as PLATFORMS may leave some out.
BUILT = $(foreach target,$(TARGETS),$(if $(wildcard $(call server,$(target))),$(target)))

vsix: modules
	$(if $(strip $(BUILT)),,$(error no server in $(DIST)/bin: run make dist))
	$(foreach target,$(BUILT),node vscode/scripts/package.mjs $(target) $(call server,$(target)) $(DIST)/valuesls-$(target).vsix &&) true

screenshot: modules
	cd .. && go test ./cmd/valuesls/e2e/editors -run '^TestScreenshot$$' -count=1 -screenshot "$(CURDIR)/../docs/screenshot.png"
