"""Commands for safe plans."""

from pathlib import Path
from typing import Any

import click

from ledger import limits
from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.cli.output import show_value
from ledger.formats import text_files

MAIN_PARAMETERS = {"search": "query", "find_entity": "name"}
SHOWN = 160  # characters of a passage


def _found(row: dict[str, Any]) -> dict[str, object]:
    """Facts and passages have different fields, and share a table."""
    if row["kind"] == "passage":
        return {"kind": "passage", "id": row["document_id"], "says": " ".join(row["text"][:SHOWN].split())}
    value = show_value(row["object_id"], row["value"], row["unit"])
    return {"kind": "fact", "id": row["subject_id"], "says": f"{row['predicate']} {value}"}


@click.command()
@click.argument("intent", required=False)
@click.argument("entity_id", required=False)
@options.parameters
@options.shared
@options.with_names
def query(run: Invocation, intent: str | None, entity_id: str | None, parameters: dict[str, object]) -> None:
    """Run an intent, such as `walk org:acme --param direction=in` or `find_entity Acme`. With none, list them.

    With --json, the list is in the form of OpenAI tool definitions.
    """
    if intent is None:
        tools = run.repo.tools()
        cells = (
            {"intent": each["name"], "parameters": list(each["parameters"]["properties"]), "": each["description"]}
            for each in (tool["function"] for tool in tools)
        )
        run.output.rows(tools, cells, "No intents.")
        return
    main = {} if entity_id is None else {MAIN_PARAMETERS.get(intent, "entity_id"): entity_id}
    result = run.repo.query(intent, parameters | main)
    shown = (
        map(_found, result.rows) if all("kind" in row for row in result.rows) and intent == "search" else result.rows
    )
    run.output.rows([{**row, "cut_short": result.cut_short} for row in result.rows], shown, "No rows.")
    if result.cut_short:
        run.output.note("Cut short: there is more beyond the limit or the depth.")


@click.command("add-template")
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--description", required=True, help="What it answers, for the callers and models that choose it.")
@options.parameters
@options.shared
def add_template(run: Invocation, name: str, file: Path, description: str, parameters: dict[str, object]) -> None:
    """Register the Cypher in FILE as an intent of a tenant.

    Give a parameter's kind as --param NAME=KIND: entity_id, text, integer, number or boolean.
    """
    kinds = {each: str(kind) for each, kind in parameters.items()}
    run.db.add_template(name, text_files.read(file, limits.TEXT_LENGTH), description, kinds, tenant=run.tenant)
    run.output.result({"intent": name}, f"Tenant {run.tenant} has the intent {name}.")


@click.command("remove-template")
@click.argument("name")
@options.shared
def remove_template(run: Invocation, name: str) -> None:
    """Remove an intent that add-template registered."""
    run.db.remove_template(name, tenant=run.tenant)
    run.output.result({"removed": name}, f"Removed {name}.")
