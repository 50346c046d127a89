PYTHON ?= python3
BIN := .venv/bin
# Modules are compiled on first use, which is quicker than compiling every dependency at install.
unexport PYTHONDONTWRITEBYTECODE
SHARED ?= ../shared

.PHONY: demo test test-unit test-long test-model test-conda-forge test-pgbouncer test-next test-citus test-installs test-lowest lint soak bench bench-growth revision

demo: .venv/installed
	$(BIN)/ledger demo

# Four processes even on two cores, since many tests wait for a lock, a lease or the disk.
# OpenBLAS's idle threads spin, which would take the cores from the other tests.
test: .venv/installed
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=4 --dist=worksteal -m "not long"

test-unit: .venv/installed
	$(BIN)/pytest tests/unit

test-long: .venv/installed
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=4 --dist=worksteal -m long

test-model: .venv/installed
	$(BIN)/python -m tests.facts.reference.long_run

test-conda-forge: .venv/installed
	$(BIN)/pytest --server=conda-forge -m "core and not needs_age"

test-pgbouncer: .venv/installed
	$(BIN)/pytest --pgbouncer -m "core and not needs_session"

# Debian's next release still changes, so this is no part of .ci/run.
test-next: .venv/installed
	$(BIN)/python -m pytest -p tests.support.next_build tests/graph tests/plans
	$(BIN)/python -m pytest -p tests.support.next_build -m core --ignore=tests/graph --ignore=tests/plans

test-citus: .venv/installed
	$(BIN)/pytest --citus --numprocesses=auto --maxprocesses=4 -m "core or citus"

test-installs: .venv/installed
	.ci/installs

test-lowest: .venv/installed
	.ci/lowest --numprocesses=4 --dist=worksteal -m "not long" tests/unit tests/models tests/loading tests/client tests/report/test_report.py \
		tests/communities tests/cli tests/schema/test_hosting.py tests/docs

soak: .venv/installed
	$(BIN)/python -m tests.jobs.soak

bench: .venv/installed
	$(BIN)/python -m benchmarks.load $(SHARED)/data/redocred
	$(BIN)/python -m benchmarks.compare $(SHARED)/data/redocred $(SHARED)/peers
	$(BIN)/python -m benchmarks.joins $(SHARED)/data/redocred --backlog 500 --backlog 5000
	$(BIN)/python -m benchmarks.serving $(SHARED)/data/redocred $(SHARED)/peers

bench-growth: .venv/installed
	$(BIN)/python -m benchmarks.extremes $(SHARED)/peers
	$(BIN)/python -m benchmarks.growth $(SHARED)/peers
	$(BIN)/python -m benchmarks.large_facts
	$(BIN)/python -m benchmarks.joins 1000000
	$(BIN)/python -m benchmarks.everything

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

revision: .venv/installed
	$(BIN)/python -m tools.revision

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	touch $@
