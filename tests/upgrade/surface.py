"""The public names of whichever version of `ledger` is imported, each as a line of text. Run it to print them."""

import dataclasses
import inspect
import json
import pkgutil
import re
import typing
from importlib.metadata import entry_points

import click
from pydantic import BaseModel

import ledger
import ledger.flows
import ledger.testing
from ledger.cli import main
from ledger.settings import Settings

OTHERS = ("ledger.schema:migrate", "ledger.schema:include_name", "ledger.examples.service:app")
OF_TESTING = ("WordEmbedder", "ledger_url", "ledger_embedder", "ledger_db", "ledger_repo", "ledger_workers")
# Gone, and never shown in the manual: the parts of the instance that `ingest` pretended to be.
NEVER_DOCUMENTED = re.compile(r"ledger\.flows\.(Context\.of\(settings|Instance\.default|.*\bingestion\b)")


def names():
    roots = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (ledger, ledger.flows)
        for name in module.__all__
    }
    roots |= {name: pkgutil.resolve_name(name) for name in OTHERS}
    roots |= {f"ledger.testing.{name}": getattr(ledger.testing, name) for name in OF_TESTING}
    for name, value in roots.items():
        yield from _of_object(name, value)
    yield from _of_command("ledger", main)
    yield from (f"setting {name}" for name in Settings.model_fields)
    yield from (f"worker {each.name}" for each in entry_points(group="ledger.workers") if each.load())


def _of_object(name, value):
    yield name
    if inspect.isclass(value):
        yield from _fields(name, value, depth=0)
        for member, each in inspect.getmembers(value, inspect.isroutine):
            if not member.startswith("_") and str(getattr(each, "__module__", "")).startswith("ledger"):
                yield from _of_object(f"{name}.{member}", each)
    elif inspect.isroutine(value):
        for place, each in enumerate(inspect.signature(value).parameters.values()):
            is_needed, is_named = each.default is each.empty, each.kind is each.KEYWORD_ONLY
            is_named |= each.kind is each.VAR_KEYWORD
            yield f"{name}({each.name}{'' if is_named else f' at {place}'}{'' if is_needed else ', optional'})"
        result = getattr(value, "__annotations__", {}).get("return")
        if name.startswith(("ledger.Repository.", "ledger.Ledger.")):
            yield from _fields(f"{name}()", result, depth=0)


def _fields(name, kind, depth):
    """By the path that leads to each, since the classes of most results may be renamed."""
    for each in typing.get_args(kind):
        yield from _fields(name, each, depth)
    if depth > 3 or not inspect.isclass(kind):
        return
    if dataclasses.is_dataclass(kind):
        fields = {each.name: each.type for each in dataclasses.fields(kind)}
    else:
        fields = (
            {key: each.annotation for key, each in kind.model_fields.items()} if issubclass(kind, BaseModel) else {}
        )
    for field, inner in fields.items():
        yield f"{name}.{field}"
        yield from _fields(f"{name}.{field}", inner, depth + 1)


def _of_command(name, command):
    yield name
    yield from (f"{name} {option}" for each in command.params if isinstance(each, click.Option) for option in each.opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from _of_command(f"{name} {each}", command.get_command(context, each))


if __name__ == "__main__":
    print(json.dumps(sorted(set(names()))))
