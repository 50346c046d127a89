PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint soak bench freeze

demo: .venv/installed
	$(BIN)/ledger demo

test: .venv/installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

soak: .venv/installed
	$(BIN)/python -m tests.soak

bench: .venv/installed
	$(BIN)/python -m benchmarks.load ../shared/data/redocred

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Until the first release, the first migration is a copy of sql/.
freeze: .venv/installed
	$(BIN)/python -c "import ledger.sql; print(ledger.sql.script(), end='')" > migrations/versions/0001_initial.sql

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
