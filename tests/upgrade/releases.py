"""Running a released version's own code, from this checkout's history.

To keep a new release's data, add it to COMMITS and run `python -m tests.upgrade.releases VERSION FOLDER`. FOLDER is a
new place for the story's files, and its path goes into their documents' addresses.
"""

import io
import lzma
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

import pytest

from tests.support.common import ROOT
from tests.support.processes import finish, new_server, program, run_sql, running

COMMITS = {"0.1.0": "a7f89fc8775f729685a6a058ce7441e7bbccd969"}
HERE = Path(__file__).parent
FILES = HERE / "files"


class Release:
    """Its package is laid out in `folder` as an install would be, and uses the libraries that are installed here."""

    def __init__(self, version, folder):
        archive = subprocess.run(["git", "archive", COMMITS[version]], cwd=ROOT, capture_output=True, check=False)
        if archive.returncode:
            pytest.skip(f"this checkout's history does not hold release {version}")
        source, self._packages = folder / "source", folder / "packages"
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(source, filter="data")
        project = tomllib.loads((source / "pyproject.toml").read_text())
        for package, place in project["tool"]["setuptools"]["package-dir"].items():
            shutil.copytree(source / place, self._packages.joinpath(*package.split(".")))
        metadata = self._packages / f"claim_ledger-{version}.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Name: claim-ledger\nVersion: {version}\n")
        workers = project["project"]["entry-points"]["ledger.workers"]
        lines = ["[ledger.workers]", *(f"{name} = {target}" for name, target in workers.items())]
        (metadata / "entry_points.txt").write_text("\n".join(lines))

    def python(self, *arguments, **variables):
        """A running process in which `ledger` is this release."""
        path = os.pathsep.join(map(str, [self._packages, ROOT]))
        return running(sys.executable, "-P", *arguments, PYTHONPATH=path, **variables)

    def command(self, *arguments, code=0, **variables):
        with self.python("-m", "ledger", *arguments, **variables) as process:
            return finish(process, code)

    def tell_story(self, url, files, output):
        output.mkdir()
        with self.python("-m", "tests.upgrade.story", url, files, output) as process:
            finish(process)


def keep(version, files):
    """Has the release make a ledger, and stores its dump beside what it said about it."""
    shutil.copytree(FILES, files)
    with tempfile.TemporaryDirectory() as folder, new_server(Path(folder, "home")) as server:
        release, url = Release(version, Path(folder)), server.url(database="story")
        run_sql(server.url(), "create database story")
        release.command("migrate", LEDGER_URL=url)
        release.tell_story(url, files, HERE / version)
        dump = Path(folder, "ledger.dump")
        program(server, "pg_dump", "--format=custom", "--compress=none", f"--file={dump}", url)
        (HERE / version / "ledger.dump.xz").write_bytes(lzma.compress(dump.read_bytes()))
    shutil.rmtree(files)


if __name__ == "__main__":
    keep(sys.argv[1], Path(sys.argv[2]))
