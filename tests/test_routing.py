"""What Citus needs of our SQL, as far as that shows without a cluster. docs/architecture.md has the rules."""

import re

from ledger.distribution import rewriting


def test_no_statement_both_reads_a_table_and_calls_a_function_that_writes(superuser):
    """Citus would run the function on a node, which has neither the coordinator's numbers nor its graphs."""
    tables = [name for (name,) in superuser.execute("select tablename from pg_tables where schemaname = 'ledger_data'")]
    functions = superuser.execute(
        "select proname, prosrc, provolatile = 'v', prolang = 14 and proretset from pg_proc"
        " where pronamespace = 'ledger_data'::regnamespace"
    ).fetchall()
    inlined = [name for name, body, _, returns_rows in functions if returns_rows and "ledger_data." in body]
    writers = [name for name, body, is_volatile, _ in functions if is_volatile and "caller_reading" not in body]
    writers.remove("analyse_grown_tables")  # It is meant to run where the rows are.
    reads = re.compile(rf"(from|join|update|into|,)\s+ledger_data\.({'|'.join(tables + inlined)})\b")
    writes = re.compile(rf"ledger_data\.({'|'.join(writers)})\(")
    mixed = [
        f"{name}: {call[1]}"
        for name, body, *_ in functions
        for statement in re.split(r";|\b(?:then|loop)\n", rewriting.code_of(body))
        if reads.search(statement) and (call := writes.search(statement))
    ]
    assert mixed == []
