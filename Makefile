PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test test-install check bench

run: .venv/has-core .venv/kernels-current
	$(BIN)/goodbot teach goodbot/FourRooms-v0 $(ARGS)

# Containers often forbid Python to cache bytecode, which would cost a second in each command that a test starts.
test: .venv/has-everything .venv/kernels-current
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

test-install: .venv/has-everything
	$(BIN)/pytest -m install tests/web/test_home.py

bench: .venv/has-everything .venv/kernels-current
	$(BIN)/python benchmarks/everything.py --quick

check: .venv/has-everything node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/has-everything: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,deep,box2d,minari,ray,ros]"
	touch $@ .venv/has-core

# Numba does not notice when a cached kernel calls into another file that has changed.
.venv/kernels-current: $(shell grep -rl goodbot.compiled src --include '*.py') | $(BIN)/python
	find src -name '*.nb[ci]' -delete
	touch $@

node_modules: package-lock.json
	npm ci --silent
	touch $@
