"""What the package exports, and what importing it loads."""

import inspect
import subprocess
import sys

import ledger
from ledger import AsyncRepository, LedgerError, Repository, errors
from ledger.jobs import workers


def test_the_async_repository_has_every_method_with_the_same_signature():
    methods = {name: each for name, each in vars(Repository).items() if not name.startswith("_")}
    assert len(methods) > 40
    for name, method in methods.items():
        assert inspect.iscoroutinefunction(getattr(AsyncRepository, name))
        assert inspect.signature(getattr(AsyncRepository, name)) == inspect.signature(method)


def test_every_error_is_exported_under_one_base():
    kinds = [each for each in vars(errors).values() if isinstance(each, type)]
    assert all(issubclass(each, LedgerError) for each in kinds)
    assert [each.__name__ for each in kinds if each.__name__ not in ledger.__all__] == []


def test_importing_loads_no_heavy_library():
    """The cause of a slow import, since its time would make a test that fails on a busy machine."""
    light = (
        "import ledger, sys; ledger.LedgerError; assert not {'sqlalchemy', 'pydantic', 'psycopg'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", light], check=True)
    code = "from ledger import *; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    heavy = {"numpy", "openai", "fastembed", "alembic", "pyarrow", "prov", "rdflib", "jinja2", "igraph", "pypdfium2"}
    assert (heavy | {"rattler", "click", "sqlalchemy.orm", "yaml", "httpx"}) & set(loaded) == set()


def test_a_command_imports_only_what_it_needs():
    def loaded(*arguments):
        code = (
            "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from ledger.__main__ import main; main()"
        )
        done = subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True, text=True)
        return set(done.stdout.split())

    assert {"sqlalchemy", "pydantic", "psycopg"} & loaded("--version") == set()
    for_others = {"rapidfuzz", "ledger.flows", "ledger.evaluation", "ledger.schema.doctor"}
    assert for_others & loaded("facts", "--help") == set()


def test_garbage_is_collected_once_a_command_runs():
    code = "import atexit, gc; atexit.register(lambda: print(gc.isenabled())); from ledger.__main__ import main; main()"
    assert subprocess.run([sys.executable, "-c", code, "roles"], capture_output=True).stdout.endswith(b"True\n")


def test_the_gpl_libraries_are_not_imported_until_they_are_used():
    code = "import sys, ledger.cli, ledger.workers.communities; ledger.cli.main.list_commands(None); "
    code += "print({'igraph'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_workers_wait_only_for_workers_that_exist():
    names = workers.worker_names()
    assert {each for name in names for each in workers.worker_class(name).waits_for} <= set(names)
