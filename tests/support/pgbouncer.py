"""A real PgBouncer: the system's, or else Debian's package unpacked into the cache, which needs no root."""

import os
import platform
import shutil
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psycopg

from ledger.embedded import databases, debian
from ledger.embedded.account import choose_account
from ledger.embedded.address import PORT, SOCKET_NAME, socket_url
from ledger.embedded.apt import Apt, host_mirrors, require_apt
from ledger.embedded.commands import run
from ledger.embedded.locks import locked
from ledger.settings import Settings
from tests.support.processes import eventually, running

CONFIGURATION = """\
[databases]
* = host={host} port={port} user={user}
[pgbouncer]
pool_mode = transaction
default_pool_size = {size}
server_round_robin = 1
auth_type = any
listen_addr =
listen_port = {listen_port}
unix_socket_dir = {folder}
log_connections = 0
log_disconnections = 0
logfile = {folder}/log
"""


def command():
    """Raises EmbeddedServerError if there is no PgBouncer and apt cannot fetch one."""
    if found := shutil.which("pgbouncer", path=os.environ.get("PATH", "") + ":/usr/sbin"):
        return [Path(found)]
    settings, machine = Settings(), platform.machine()
    architecture, loader = debian.ARCHITECTURES[machine]
    tree = settings.cache.expanduser().resolve() / "pgbouncer" / f"{debian.SUITE}-{machine}"
    tree.parent.mkdir(parents=True, exist_ok=True)
    with locked(tree.parent / "install.lock"), tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
        if not tree.exists():
            require_apt()
            apt = Apt(Path(scratch, "apt"), architecture, lambda: None)
            apt.update([settings.debian_mirror] if settings.debian_mirror else host_mirrors(), debian.SUITE)
            libraries = filter(debian.NEEDED.match, apt.with_dependencies(["pgbouncer"]))
            for archive in apt.download(["pgbouncer", *libraries]):
                run(["dpkg-deb", "--extract", archive, Path(scratch, "tree")], failure=f"Could not unpack {archive}.")
            Path(scratch, "tree").rename(tree)
    libraries = tree / "usr" / "lib" / f"{machine}-linux-gnu"
    return [libraries / loader, "--library-path", libraries, tree / "usr" / "sbin" / "pgbouncer"]


@contextmanager
def in_front_of(server, program, size):
    """Runs a transaction pooler with `size` connections to each database. Yields a function from name to address."""
    target = psycopg.conninfo.conninfo_to_dict(server.url(databases.OPERATOR))
    # Not TMPDIR, which may be too long for a socket's name.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        settings = folder / "pgbouncer.ini"
        settings.write_text(CONFIGURATION.format(**target, size=size, folder=folder, listen_port=PORT))
        # Like PostgreSQL, it refuses to run as root.
        account = choose_account(folder, program[-1])
        account.take(folder)
        with running(*account.prefix, *program, "--quiet", settings) as process:
            eventually(lambda: (folder / SOCKET_NAME).exists() or process.poll() is not None)
            assert process.poll() is None, process.stderr.read() or (folder / "log").read_text()
            yield partial(socket_url, folder, target["user"])
