PYTHON ?= python3
BIN := .venv/bin
NPM := npm --prefix vscode-client
NODE_MODULES := vscode-client/node_modules/.package-lock.json

# A compiled module hides its source, so a change to either file of a pair installs again.
DECLARATIONS := $(shell find irlsp -name '*.pxd')
PACKAGE := pyproject.toml setup.py $(DECLARATIONS) $(DECLARATIONS:.pxd=.py)

# The tests start hundreds of Pythons, and each would compile the sources anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test lint setup vsix bench

demo: .venv/.installed
	$(BIN)/irlsp report --root examples/access-log examples/access-log/samples.jfr.gz
	@echo
	@echo "That was a recording of examples/access-log. To see a compiler's findings and graphs in VS Code"
	@echo '(building the extension needs Node 20.19 or later):'
	@echo '    make vsix'
	@echo '    code --install-extension dist/irlsp.vsix'
	@echo '    code examples/java examples/java/src/demo/Cases.java'
	@echo 'Other editors: docs/editors.md. Your own program: $(BIN)/irlsp run -- java ...'

quick: .venv/.installed-dev
	$(BIN)/pytest -m 'not live' --numprocesses auto --maxprocesses 8 --dist worksteal $(PYTEST_ARGS)

# The tools come first, or two workers would install the same one. A test that lacks one says so itself.
test: lint
	-$(BIN)/python -m tests.tools
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder $(PYTEST_ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

setup: .venv/.installed-dev $(NODE_MODULES)

vsix: setup
	$(BIN)/python -m scripts.package dist

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'irlsp needs Python 3.11 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)'; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: $(PACKAGE) | $(BIN)/pip
	@echo 'Installing irlsp in .venv; with a C compiler this takes up to a minute.'
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q irlsp # as pip does for a wheel; Python may be told not to
	@touch $@

# The readers are compiled in place by now, and stay so: this only adds the tools.
.venv/.installed-dev: .venv/.installed
	IRLSP_PURE_PYTHON=1 $(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

$(NODE_MODULES): vscode-client/package.json vscode-client/package-lock.json
	$(NPM) ci --no-audit --no-fund
