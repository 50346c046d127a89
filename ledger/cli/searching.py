"""The command that searches."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from ledger.cli import layout, options
from ledger.cli.options import Invocation
from ledger.cli.output import show_score

SHOWN = 160  # characters of a passage


@click.command()
@click.argument("query")
@click.option("--limit", default=10, show_default=True, help="How many of each kind to return.")
@click.option("--predicate", help="Only facts with this predicate.")
@options.filters
@options.shared
@options.with_names
@options.clocks
def search(run: Invocation, **asked: Any) -> None:
    """Find passages, facts and entities by keywords, meaning and the links between them."""
    found = run.repo.search(**asked)
    passages = [
        {"score": show_score(row.score), "document": row.document_id, "span": f"{row.span_start}-{row.span_end}"}
        | {"passage": " ".join(row.text[:SHOWN].split()) + ("..." if len(row.text) > SHOWN else "")}
        for row in found.passages
    ]
    facts = [{"relevance": show_score(row.relevance), **layout.fact(row)} for row in found.facts]
    entities = [
        {"score": show_score(row.score), "entity": row.entity_id, "name": row.name, "type": row.type}
        for row in found.entities
    ]
    if run.output.is_json:
        for kind, rows in (("passage", found.passages), ("fact", found.facts), ("entity", found.entities)):
            for row in rows:
                run.output.record({"kind": kind, **vars(row)})
    else:
        tables: list[Sequence[Mapping[str, object]]] = [passages, facts, entities]
        for place, table in enumerate(filter(None, tables)):
            if place:
                run.output.line()
            run.output.table(table)
    if not (passages or facts or entities):
        run.output.note(f"Nothing to find in tenant {run.tenant}.")
    elif found.note:
        run.output.note(found.note)
    run.note_backlog("chunker", "index", "embed", "embed_passages")
