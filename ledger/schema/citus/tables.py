"""Handing the tables to Citus."""

from graphlib import TopologicalSorter

from ledger.db.database import Row, Transaction
from ledger.progress import Progress
from ledger.schema.citus import declarations
from ledger.schema.citus.declarations import OfTable

TABLES = """
    select c.relname as name, c.oid in (select logicalrelid from pg_dist_partition) as is_distributed,
        obj_description(c.oid, 'pg_class') as comment,
        exists (select from pg_trigger where tgrelid = c.oid and tgname = 'append_only') as is_guarded,
        array(
            select relname::text from pg_class where oid in (
                select confrelid from pg_constraint where conrelid = c.oid
                union
                select typrelid from pg_attribute a join pg_type t on t.typarray = a.atttypid where a.attrelid = c.oid
            ) and relkind = 'r'
        ) as needs
    from pg_class c
    where c.relnamespace = 'ledger_data'::regnamespace and c.relkind = 'r'
    order by 1
"""
FIRST = "locks"


def names(transaction: Transaction) -> list[str]:
    """Of the tables that are, or will be, distributed by tenant."""
    return list(_declaring(transaction, set()))


def _declaring(transaction: Transaction, declared: set[OfTable]) -> dict[str, Row]:
    rows = transaction.rows(TABLES)
    return {
        each["name"]: each for each in rows if declarations.read(OfTable, each["name"], each["comment"]) == declared
    }


def is_distributed(transaction: Transaction) -> bool:
    return bool(transaction.value("select ledger_data.is_distributed()"))


def shards(transaction: Transaction) -> int:
    """Of each table. 0 until they are distributed."""
    return int(
        transaction.value(f"select count(*) from pg_dist_shard where logicalrelid = 'ledger_data.{FIRST}'::regclass")
    )


def distribute(transaction: Transaction, progress: Progress | None) -> None:
    """Those that are not distributed yet, with their rows."""
    waiting = {name: each for name, each in _declaring(transaction, set()).items() if not each["is_distributed"]}
    order = TopologicalSorter({name: {FIRST, *each["needs"]} - {name} for name, each in waiting.items()})
    for done, name in enumerate(each for each in order.static_order() if each in waiting):
        if progress:
            progress.update(f"Distributing table {done + 1} of {len(waiting)}: {name}")
        beside = "none" if name == FIRST else f"ledger_data.{FIRST}"
        transaction.run(
            f"select create_distributed_table('ledger_data.{name}', 'tenant_id', colocate_with => '{beside}')"
        )
    for name, each in _declaring(transaction, {OfTable.ON_EVERY_NODE}).items():
        if not each["is_distributed"]:
            transaction.run(f"select create_reference_table('ledger_data.{name}')")
    _empty_the_originals(transaction, list(waiting), [name for name in waiting if waiting[name]["is_guarded"]])


def _empty_the_originals(transaction: Transaction, tables: list[str], guarded: list[str]) -> None:
    """Citus leaves a copy of the rows on the coordinator, where no erasure would reach it."""
    for name in guarded:
        transaction.run(on_the_coordinator_alone(f"alter table ledger_data.{name} disable trigger append_only"))
    for name in tables:
        transaction.run(f"select truncate_local_data_after_distributing_table('ledger_data.{name}')")
    for name in guarded:
        transaction.run(on_the_coordinator_alone(f"alter table ledger_data.{name} enable always trigger append_only"))


def forget_statistics(transaction: Transaction) -> None:
    """Those of the emptied originals hold samples of their values, and would never be replaced."""
    transaction.run(
        "delete from pg_statistic where starelid in (select ('ledger_data.' || unnest(%s::text[]))::regclass)",
        names(transaction),
    )


def on_the_coordinator_alone(statement: str) -> str:
    return f"set local citus.enable_ddl_propagation = off; {statement}; set local citus.enable_ddl_propagation = on"
