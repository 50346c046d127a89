"""With LEDGER_URL, nothing needs what Windows lacks. No test runs on Windows itself."""

import ast
import re
import sys

import httpx
import pytest

from ledger.embedded import EmbeddedServer
from ledger.errors import EmbeddedServerError
from ledger.settings import Settings
from tests.support import windows
from tests.support.common import ROOT
from tests.support.processes import finish, running

PROGRAM = """
import importlib, pkgutil, shlex, sys
from tests.support import windows
windows.pretend()

import ledger, ledger.migrations, ledger.workers
for package in (ledger, ledger.workers):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.endswith("conda_download"):
            importlib.import_module(module.name)
ledger.models.embedding.from_settings = lambda _: ledger.testing.WordEmbedder()
for line in sys.argv[1:]:
    assert not ledger.cli.main(shlex.split(line), standalone_mode=False), line
"""


@pytest.mark.long
def test_commands_the_workers_and_the_server_run_without_it(db, tmp_path):
    (tmp_path / "note.md").write_text("# Mills\n\nAcme owns a mill.")
    lines = [
        *("--help", "migrate --check", f"ingest {tmp_path}/note.md --no-extract", "status", "jobs", "verify"),
        *(f"export {tmp_path}/out --all-scopes", f"report {tmp_path}/out.html --all-scopes", "serve --port=0"),
    ]
    with running(sys.executable, "-c", PROGRAM, *lines, LEDGER_URL=db.url, PYTHONPATH=str(ROOT)) as process:
        link = next(filter(None, (re.match(r"(http\S+)/#token=(\S+)", line) for line in process.stdout)), None)
        assert link, finish(process)
        with httpx.Client(base_url=link[1], trust_env=False, verify=False, timeout=60) as client:
            assert client.get("/v1/whoami", headers={"Authorization": f"Bearer {link[2]}"}).is_success
            assert "ledger_queue_jobs" in client.get("/metrics").text
        process.terminate()
        assert link[2] not in finish(process)
    assert db.status().workers == []


def test_only_the_embedded_server_names_it():
    """For the lines that the test above does not reach."""
    lacking = {f"{module.__name__}.{name}" for module, names in windows.NAMES.items() for name in names}
    lacking |= {*windows.MODULES, "select.select"}
    found = set()
    for path in (path for folder in ("ledger", "workers", "migrations") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names):
                    named = {each.name for each in names}
                case ast.ImportFrom(module, names):
                    named = {module, *(f"{module}.{each.name}" for each in names)}
                case ast.Attribute(ast.Name(module), name):
                    named = {f"{module}.{name}"}
                case _:
                    continue
            if named & lacking:
                found.add(path.parent.name)
    assert found == {"embedded"}


def test_the_embedded_server_says_what_to_do_instead(monkeypatch):
    settings = Settings()
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(EmbeddedServerError, match=r"only on Linux and macOS.*LEDGER_URL"):
        EmbeddedServer(settings)
