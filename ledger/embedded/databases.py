"""The ledger's database on the embedded server, and which address a command uses."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from ledger.db.database import Database
from ledger.embedded import EmbeddedServer
from ledger.errors import SchemaMismatch, Unavailable
from ledger.schema import migrating, prerequisites
from ledger.settings import Settings

DATABASE = "ledger"
OPERATOR = "ledger_operator"
OPERATOR_ROLE = f"""\
do $$ begin
    if to_regrole('{OPERATOR}') is null then
        create role {OPERATOR} login in role ledger_reviewer, ledger_worker;
    end if;
end $$
"""


def connect_embedded(settings: Settings) -> Database:
    """Connects as an ordinary role, after starting the server and making or migrating its database if need be."""
    server = EmbeddedServer(settings)
    server.start()
    url = server.url(OPERATOR, DATABASE)
    with suppress(Unavailable, SchemaMismatch):
        return migrating.connect(url)
    migrating.migrate(_create_embedded_database(server))
    return migrating.connect(url)


def everyday_url(settings: Settings) -> str:
    """The address that commands use, even if the schema there is not one that they can."""
    if settings.url:
        return settings.url
    with suppress(SchemaMismatch):
        connect_embedded(settings).close()
    return EmbeddedServer(settings).url(OPERATOR, DATABASE)


def admin_url(settings: Settings) -> str:
    """The address from which to migrate, dump and make logins: LEDGER_URL, or the embedded server's superuser."""
    if settings.url:
        return settings.url
    server = EmbeddedServer(settings)
    server.start()
    return _create_embedded_database(server)


@contextmanager
def admin_database(settings: Settings) -> Iterator[Database]:
    with closing(Database(admin_url(settings))) as database:
        yield database


def _create_embedded_database(server: EmbeddedServer) -> str:
    with server.lock(), closing(Database(server.url())) as cluster, cluster.outside_transaction() as statements:
        statements.run(prerequisites.ROLES)
        statements.run(OPERATOR_ROLE)
        if not statements.value("select true from pg_database where datname = %s", DATABASE):
            # Its owner may make tables of their own in `public`. A grant would put the login's name in every dump.
            statements.run(f"create database {DATABASE} owner {OPERATOR}")
    return server.url(database=DATABASE)
