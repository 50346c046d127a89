"""Telling a cluster's processes from all others. A process id proves nothing, because ids are reused."""

import os
from contextlib import suppress
from pathlib import Path


def belongs_to(pid: int, cluster_name: str) -> bool:
    """Reads the command line, which a zombie lacks and which, unlike the working folder, needs no privilege."""
    try:
        arguments = Path(f"/proc/{pid}/cmdline").read_bytes().decode(errors="replace").split("\0")
    except OSError:
        return False
    # Backends may write their title over the arguments that they inherit.
    return f"--cluster_name={cluster_name}" in arguments or arguments[0].startswith(f"postgres: {cluster_name}: ")


def members(cluster_name: str) -> list[int]:
    pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return [pid for pid in pids if belongs_to(pid, cluster_name)]


def send(pid: int, signal: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal)
