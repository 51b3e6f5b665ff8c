# Every target sets up what it needs: .venv, the pinned packages and Chromium.
PYTHON ?= python3
BIN := .venv/bin
PACKAGES := .venv/.installed

.PHONY: lab demo test notebooks check setup constraints

lab: setup
	$(BIN)/jupyter lab --ip=localhost $(if $(filter 0,$(shell id -u)),--allow-root) \
		--LabApp.default_url=/lab/tree/notebooks/01-quickstart.ipynb \
		--ServerApp.use_redirect_file=False $(ARGS)

demo: setup
	$(BIN)/skilllab demo

test: setup
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder \
		--nbval --nbval-current-env notebooks tests $(ARGS)

# Runs the tutorials in JupyterLab, and saves their outputs. ARGS names some of them.
notebooks: setup
	$(BIN)/python tests/tutorials.py $(ARGS)

# The static checks. Only these need Node.
check: $(PACKAGES) node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

setup: $(PACKAGES)
	$(BIN)/skilllab setup

# Pins what pyproject.toml has gained. ARGS=--upgrade moves the other pins too.
# Where Pythons differ, the oldest version is kept, as it suits them all.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-header --no-annotate --quiet -o constraints.txt $(ARGS)
	awk -F '==| ' '!seen[$$1]++ { print $$1 "==" $$2 }' constraints.txt > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

$(PACKAGES): pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode \
		--constraint constraints.txt --editable ".[dev]"
	$(BIN)/uv pip install --python $(BIN)/python --no-deps miniwob  # only its pages are used
	touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "skilllab needs Python 3.11 or later. Name one, as in: make lab PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
