PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint pytest screenshot benchmark

run: .venv/installed
	@$(BIN)/tdlab

test: .venv/installed-dev
	@$(MAKE) --no-print-directory --jobs=2 lint pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

screenshot: .venv/installed
	$(BIN)/python docs/screenshot.py

benchmark: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.terminal
	$(BIN)/python -m tests.benchmarks.history
	$(BIN)/python -m tests.benchmarks.scaling
	$(BIN)/python -m tests.benchmarks.waiting
	$(BIN)/python -m tests.benchmarks.check
	$(BIN)/python -m tests.benchmarks.throughput

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/installed
