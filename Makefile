PYTHON ?= python3
BIN := .venv/bin
# Modules are compiled on first use, which is quicker than compiling every dependency at install.
unexport PYTHONDONTWRITEBYTECODE
SHARED ?= ../shared

# Writing, deciding, both clocks and withdrawal. These also run on conda-forge's server, and through PgBouncer.
CORE := $(patsubst %,tests/test_%.py,appending deciding feed time withdrawal worked_example)
ON_CITUS := tests/test_citus.py tests/model tests/test_isolation.py $(CORE)
NEED_AGE := \
	deciding.py::test_time_alone_brings_transitions_and_takes_edges_away \
	withdrawal.py::test_a_fact_goes_with_its_last_document \
	withdrawal.py::test_a_name_goes_with_the_document_that_gave_it \
	withdrawal.py::test_after_erasure_a_dump_holds_no_trace \
	withdrawal.py::test_an_erased_id_takes_no_writes_until_it_is_reinstated \
	withdrawal.py::test_erasing_a_tenant_leaves_an_audit_record_and_the_others
# These tests run SET on a connection of their own, which a transaction pooler does not keep.
NEED_A_SESSION := \
	time.py::test_a_read_waits_for_a_seal_that_is_under_way \
	time.py::test_an_unsettled_time_is_refused

.PHONY: demo test test-long test-conda-forge test-pgbouncer test-citus test-installs lint soak bench bench-growth freeze

demo: .venv/installed
	$(BIN)/ledger demo

test: .venv/installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal -m "not long"

test-long: .venv/installed
	$(BIN)/pytest -m long

test-conda-forge: .venv/installed
	$(BIN)/pytest --server=conda-forge $(CORE) $(NEED_AGE:%=--deselect=tests/test_%)

test-pgbouncer: .venv/installed
	$(BIN)/pytest --pgbouncer $(CORE) $(NEED_A_SESSION:%=--deselect=tests/test_%)

test-citus: .venv/installed
	$(BIN)/pytest --citus --numprocesses=auto --maxprocesses=4 $(ON_CITUS)

test-installs: .venv/installed
	.ci/installs

soak: .venv/installed
	$(BIN)/python -m tests.soak

bench: .venv/installed
	$(BIN)/python -m benchmarks.load $(SHARED)/data/redocred
	$(BIN)/python -m benchmarks.compare $(SHARED)/data/redocred $(SHARED)/peers

bench-growth: .venv/installed
	$(BIN)/python -m benchmarks.extremes $(SHARED)/peers
	$(BIN)/python -m benchmarks.growth $(SHARED)/peers

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Until the first release, the first migration is a copy of sql/.
freeze: .venv/installed
	$(BIN)/python -c "import ledger.sql; print(ledger.sql.script(), end='')" > migrations/versions/0001_initial.sql

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	touch $@
