"""Commands for flows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from ledger import ALL_SCOPES, InvalidInput, limits
from ledger.cli import asking, operating, options
from ledger.cli.options import Invocation
from ledger.cli.output import as_json
from ledger.flows import File, Flow, calls
from ledger.formats import json_files
from ledger.ingesting.readers import READERS, file_tree
from ledger.progress import Progress
from ledger.records import exact
from ledger.records.fields import Record


@click.group()
def flow() -> None:
    """Declare a pipeline once as a template, and run an instance of it for each customer."""


def _instance(run: Invocation, flow_id: str) -> Flow:
    return run.db.flows.get(flow_id, tenant=run.given_tenant, scopes=run.scopes)


def _print_indented(run: Invocation, value: object) -> None:
    for line in exact.dumps(value, indent=2, ensure_ascii=False).split("\n"):
        run.output.line(line)


@flow.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[NAME] FILE")
@options.shared
def add(run: Invocation, arguments: tuple[str, ...]) -> None:
    """Check a template, and store it as the next version of NAME. The default name is the file's."""
    if len(arguments) > 2:
        raise click.UsageError("Give one file, with or without a name before it.")
    path = Path(arguments[-1])
    template = run.db.flows.add(arguments[0] if len(arguments) == 2 else path.stem, path)
    run.output.result(
        {"template": template.name, "version": template.version}, f"{template.name} is at version {template.version}."
    )


@flow.command()
@click.argument("name")
@click.option("--type", required=True, type=click.Choice(["string", "integer", "number", "boolean", "secret"]))
@click.option("--default", metavar="VALUE", help="Without one, the parameter must be given.")
@click.option("--optional", is_flag=True, help="It may be left out, and then so is the setting that it fills.")
@click.option("--minimum", type=float)
@click.option("--maximum", type=float)
@click.option("--choice", "choices", metavar="VALUE", multiple=True, help="One allowed value; repeatable.")
@click.option("--description", metavar="TEXT")
@options.shared
def define(run: Invocation, name: str, choices: tuple[str, ...], **definition: Any) -> None:
    """Store a parameter definition, which templates name in their `parameters`."""
    run.db.flows.define(name, {**definition, "choices": list(choices) or None})
    run.output.result({"parameter": name}, f"{name} is defined for instances that start from now on.")


@flow.command("list")
@options.shared
def list_all(run: Invocation) -> None:
    """List the instances, the templates and the parameter definitions."""
    flows = run.db.flows
    tables: dict[str, list[dict[str, Any]]] = {
        "instance": [
            {
                "instance": each.flow_id,
                "state": "running" if each.is_running else "stopped",
                "template": each.template.name,
                "version": each.template.version,
                "tenant": each.tenant,
                "scopes": each.caller.default_scopes,
            }
            for each in flows.instances(run.given_tenant)
        ],
        "template": [
            {"template": each.name, "version": each.version}
            | {name: each.definition.get(name) for name in ("tags", "description")}
            for each in flows.templates()
        ],
        "parameter": [{"parameter": name, **dict(each)} for name, each in flows.parameters().items()],
    }
    for kind, rows in tables.items():
        run.output.rows([{"kind": kind, **row} for row in rows], rows, "No instance has been started.")
        if not run.output.is_json:
            run.output.line()


@flow.command()
@click.argument("name")
@click.option("--mermaid", is_flag=True, help="Only the instance's diagram.")
@click.option("--version", type=int, help="Of a template.  [default: the latest]")
@options.shared
def show(run: Invocation, name: str, mermaid: bool, version: int | None) -> None:
    """Print a template, or an instance, expanded and with its diagram."""
    flows = run.db.flows
    if any(each.name == name for each in flows.templates()):
        if mermaid:
            raise click.UsageError("A diagram is of an instance. Start one.")
        definition = flows.template(name, version).definition
        return run.output.record(definition) if run.output.is_json else _print_indented(run, definition)
    found = _instance(run, name)
    if version is not None:
        raise click.UsageError("--version is for a template. An instance has one.")
    instance, diagram = found.show(), found.mermaid()
    shown = {
        "instance": name,
        "state": "running" if instance.is_running else "stopped",
        "template": instance.template.name,
        "version": instance.template.version,
        "tenant": instance.tenant,
        "scopes": instance.scopes,
        **instance.expanded,
    }
    if run.output.is_json:
        return run.output.record({"mermaid": diagram} if mermaid else {**shown, "mermaid": diagram})
    if not mermaid:
        _print_indented(run, shown)
        run.output.line()
    for line in diagram.split("\n"):
        run.output.line(line)
    return None


def _as_typed(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str | None]:
    """Left as text for each parameter's type to read, so that a model called 1.10 keeps its name."""
    pairs = [each.partition("=") for each in given]
    if not all(equals for _, equals, _ in pairs) or len({name for name, _, _ in pairs}) < len(pairs):
        raise click.BadParameter("write NAME=VALUE, once for each name.")
    return {name: value or None for name, _, value in pairs}


@flow.command()
@click.argument("template")
@click.argument("flow_id", metavar="ID")
@click.option("--param", "given", metavar="NAME=VALUE", multiple=True, callback=_as_typed, help="Repeatable.")
@click.option("--version", type=int, help="Of the template.  [default: the latest]")
@options.shared
def start(run: Invocation, template: str, flow_id: str, given: dict[str, str | None], version: int | None) -> None:
    """Start an instance, bound to --tenant and to the scopes given, or else to the scope `default`.

    A stopped one keeps its tenant, scopes and parameters. `--param NAME=` restores a default.
    """
    scopes = None if run.scopes is ALL_SCOPES else run.scopes
    each = run.db.flows.start(template, flow_id, given, tenant=run.given_tenant, scopes=scopes, version=version).show()
    run.output.result(
        {"instance": flow_id, "template": template, "version": each.template.version, "tenant": each.tenant}
        | {"scopes": each.scopes, "parameters": each.parameters},
        f"{flow_id} runs {template} version {each.template.version} for tenant {each.tenant}, "
        f"with the scopes {', '.join(each.caller.default_scopes)}.",
    )


@flow.command()
@click.argument("flow_id", metavar="ID")
@options.shared
def stop(run: Invocation, flow_id: str) -> None:
    """Stop an instance. Its messages wait until it is started again."""
    _instance(run, flow_id).stop()
    run.output.result({"instance": flow_id, "state": "stopped"}, f"{flow_id} is stopped.")


@flow.command()
@click.argument("flow_id", metavar="ID")
@click.option("--waiting", is_flag=True, help="Also those that have not failed.")
@options.shared
def discard(run: Invocation, flow_id: str, waiting: bool) -> None:
    """Drop an instance's failed messages, for good."""
    count = _instance(run, flow_id).discard(waiting=waiting)
    run.output.result({"discarded": count}, f"{count:,} message(s) discarded.")


@flow.command()
@click.argument("flow_id", metavar="ID")
@click.argument("interface")
@click.argument("given", nargs=-1, required=True, metavar="MESSAGE...")
@click.option("--source", "source_id", help="Of files: the source of their documents.  [default: files]")
@click.option("--root", type=click.Path(path_type=Path), help="Of files: make ids relative to this folder.")
@click.option("--published-at", metavar="TIME", help="Of files: the date of documents that state none.")
@click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="Of files: how to read 01/02/2024.")
@click.option("--text-column", help="Of tables: the column with the text.")
@click.option("--id-column", help="Of tables: the column with each row's id.")
@click.option("--no-wait", is_flag=True, help="Leave the work to running workers.")
@options.budget
@options.shared
def send(
    run: Invocation,
    flow_id: str,
    interface: str,
    given: tuple[str, ...],
    no_wait: bool,
    budget: int | None,
    **stated: Any,
) -> None:
    """Send messages to an interface, and run the workers until they are idle.

    A message is a JSON object or a path: of files and folders for an interface that takes files, such as
    document-load, and otherwise of JSON Lines. If one is malformed, none is sent.
    """
    found = _instance(run, flow_id)
    kind, progress = found.takes(interface), Progress()
    stated = {name: value for name, value in stated.items() if value is not None}
    if stated and (kind is not File or any(map(_is_json, given))):
        raise click.UsageError("The options for files and tables go only with their paths.")

    def bodies() -> Iterator[Record]:
        for each in given:
            for number, body in enumerate(_messages(run, kind, each, stated), start=1):
                progress.update(f"{number:,} messages read from {each:.80}")
                yield body

    count = found.send(interface, bodies())
    run.output.result({"sent": count}, f"{count:,} message(s) sent to {interface}.")
    if not no_wait:
        operating.run_workers(run, until_idle=True, tenant=found.tenant, budget=budget)


def _main_field(kind: type[BaseModel]) -> str:
    """The first that is required, or else the first of all."""
    return min(kind.model_fields, key=lambda name: not kind.model_fields[name].is_required(), default="text")


def _is_json(given: str) -> bool:
    return given.lstrip().startswith("{")


def _messages(run: Invocation, kind: type[Record], given: str, stated: dict[str, Any]) -> Iterator[Record]:
    if _is_json(given):
        yield kind.of(json_files.parse(given))
    elif kind is File:
        for path, error in file_tree.walk([Path(given)]):
            if error:
                raise InvalidInput(f"{path} cannot be read: {error.strerror}.")
            if path != Path(given) and not (path.suffix.lower() in READERS and path.is_file() and path.stat().st_size):
                run.output.note(f"{path}: passed over: it is empty, or of a type that is not read")
            else:
                yield File.read(path, **stated)
    else:
        yield from json_files.read_records(Path(given), kind.of, limits.LINE_LENGTH)


@flow.command()
@click.argument("flow_id", metavar="ID")
@click.argument("interface")
@click.argument("request")
@click.option("--timeout", default=calls.SECONDS, show_default=True, help="In seconds.")
@options.shared
def call(run: Invocation, flow_id: str, interface: str, request: str, timeout: float) -> None:
    """Call an interface, and print its response. It needs a running `ledger work`.

    REQUEST is a JSON object, or plain text for its first required field, such as the question of graph-rag.
    """
    found = _instance(run, flow_id)
    body: Any = json_files.parse(request) if _is_json(request) else {_main_field(found.takes(interface)): request}
    response = found.call(interface, body, timeout=timeout, progress=Progress())
    if run.output.is_json or not (isinstance(response, dict) and isinstance(response.get("text"), str)):
        return run.output.line(as_json(response))
    return asking.show_answer(run, response["text"], response.get("citations", []))
