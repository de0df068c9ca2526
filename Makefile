PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/.installed

demo: install
	$(BIN)/tropelab demo $(ARGS)

# A process for each core, with one thread each. ARGS=-n0 runs the tests in one process.
test: export OMP_NUM_THREADS = 1
test: export OPENBLAS_NUM_THREADS = 1
test: export MKL_NUM_THREADS = 1
test: export RAYON_NUM_THREADS = 1
test: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Tropelab needs Python 3.15 or newer: make PYTHON=python3.15 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	@touch $@

# Without any browser, the tests that need one are skipped and say so.
.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(BIN)/pip install -r requirements-dev.txt
	-command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install --only-shell chromium
	@touch $@
