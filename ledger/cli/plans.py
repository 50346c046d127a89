"""Commands for safe plans."""

from pathlib import Path

import click

from ledger import limits
from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.formats import text_files


@click.command()
@click.argument("intent", required=False)
@click.argument("entity_id", required=False)
@options.parameters
@options.shared
@options.with_names
def query(run: Invocation, intent: str | None, entity_id: str | None, parameters: dict[str, object]) -> None:
    """Run an intent, such as `walk org:acme --param direction=in`. With none, list them.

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
    result = run.repo.query(intent, parameters if entity_id is None else {**parameters, "entity_id": entity_id})
    run.output.rows([{**row, "cut_short": result.cut_short} for row in result.rows], result.rows, "No rows.")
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
