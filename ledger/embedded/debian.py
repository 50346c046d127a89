"""PostgreSQL, AGE and pgvector from Debian's packages, unpacked into the cache to run on their own C library."""

import os
import platform
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ledger.embedded.apt import Apt, UnsuitableSystem, host_mirrors, require_apt
from ledger.embedded.cache import install_once
from ledger.embedded.commands import ALTERNATIVE, run
from ledger.progress import Progress

SUITE = "trixie"
MAJOR = 17

# Of the dependencies, only shared libraries are ever loaded, and these ones serve only JIT or packaging.
NEEDED = re.compile(r"postgresql-(client-)?\d+|zlib|lib(?!llvm|z3|perl|.*-perl$|c-l10n|c-bin|db5|gdbm)")

# The machine's name, then Debian's name for it and its dynamic loader.
ARCHITECTURES = {"x86_64": ("amd64", "ld-linux-x86-64.so.2"), "aarch64": ("arm64", "ld-linux-aarch64.so.1")}

# PostgreSQL finds its other programs and its extensions relative to argv[0], so that must stay the wrapper.
WRAPPER = """#!/bin/sh
here=${{0%/*}}
exec "$here/../../../{libraries}/{loader}" --library-path '$ORIGIN/../../../{libraries}' \\
    --argv0 "$0" "$here/../libexec/{name}" "$@"
"""


def install(cache: Path, mirror: str | None, progress: Progress) -> Path:
    """Return the folder of runnable programs, fetching them first if the cache lacks them."""
    machine = platform.machine()
    target = cache / "postgresql" / f"{SUITE}-{MAJOR}-{machine}"
    programs = f"usr/lib/postgresql/{MAJOR}/bin"

    def fetch(tree: Path) -> None:
        require_apt()
        if machine not in ARCHITECTURES:
            raise UnsuitableSystem(f"Debian's build runs on x86_64 and aarch64, not {machine}.")
        mirrors = [mirror] if mirror else host_mirrors()
        progress.announce(f"Downloading PostgreSQL {MAJOR} with AGE and pgvector into {cache} (only once).")
        _unpack(_download(tree.with_name("apt"), machine, mirrors, progress), tree, progress)
        _wrap_programs(tree / programs, machine)

    return install_once(target, programs, fetch, progress)


def _download(folder: Path, machine: str, mirrors: list[str], progress: Progress) -> list[Path]:
    def report() -> None:
        arrived = len(list(folder.glob("*.deb")))
        progress.update(f"Downloading package {arrived} of {len(names)}" if arrived else "Reading the package list")

    names: list[str] = []
    apt = Apt(folder, ARCHITECTURES[machine][0], report)
    apt.update(mirrors, SUITE)
    packages = [f"postgresql-{MAJOR}{suffix}" for suffix in ("", "-age", "-pgvector")]
    names.extend(filter(NEEDED.match, apt.with_dependencies(packages)))
    return apt.download(names)


def _unpack(archives: list[Path], tree: Path, progress: Progress) -> None:
    def extract(archive: Path) -> None:
        run(["dpkg-deb", "--extract", archive, tree], failure=f"Could not unpack {archive.name}. Is the disk full?")

    tree.mkdir()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, _ in enumerate(pool.map(extract, archives), start=1):
            progress.update(f"Unpacked {done} of {len(archives)} packages")


def _wrap_programs(programs: Path, machine: str) -> None:
    originals = programs.rename(programs.with_name("libexec"))
    programs.mkdir()
    programs.chmod(0o755)
    for original in originals.iterdir():
        wrapper = programs / original.name
        wrapper.write_text(
            WRAPPER.format(libraries=f"{machine}-linux-gnu", loader=ARCHITECTURES[machine][1], name=original.name)
        )
        wrapper.chmod(0o755)
    run([programs / "postgres", "--version"], failure=f"PostgreSQL does not run on this system: {ALTERNATIVE}.")
