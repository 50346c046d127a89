"""An instance: a template with its variables filled in, for one tenant and set of scopes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from ledger.db.database import Database
from ledger.errors import NotFound
from ledger.flows import templates
from ledger.flows.templates import Place, Template
from ledger.jobs.routes import Route
from ledger.records import exact
from ledger.records.caller import AllScopes, Caller

# {{name}} is how to write {name} itself.
VARIABLE = re.compile(r"\{(\{[A-Za-z_][\w-]*\})\}|\{([A-Za-z_][\w-]*)\}")


@dataclass(frozen=True)
class Step:
    """A processor in its place. A shared one reads its request queue, and writes its response queue."""

    processor: str
    is_shared: bool
    reads: str
    writes: str | None
    settings: dict[str, Any]

    @property
    def place(self) -> Place:
        return ("class", self.processor + ":{class}") if self.is_shared else ("flow", self.processor + ":{id}")

    @property
    def queue_fields(self) -> tuple[str, str]:
        return ("request", "response") if self.is_shared else ("input", "output")


@dataclass(frozen=True)
class Instance:
    flow_id: str
    tenant: str
    scopes: tuple[str, ...] | AllScopes
    template: Template
    parameters: Mapping[str, Any]
    is_running: bool = True

    @classmethod
    def stored(cls, database: Database, tenant: str | None, flow_id: str | None = None) -> list[Self]:
        with database.transaction() as transaction:
            rows = transaction.run("select * from ledger_data.list_flows(%s, %s)", tenant, flow_id).all()
        return [
            cls(
                *(row.flow_id, row.tenant_id, tuple(row.scopes)),
                *(Template(row.template, row.version, row.definition), row.parameters, row.is_running),
            )
            for row in rows
        ]

    @classmethod
    def find(cls, database: Database, flow_id: str, tenant: str) -> Self:
        for each in cls.stored(database, tenant, flow_id):
            return each
        raise NotFound(f"There is no instance {flow_id!r:.80} in tenant {tenant}.")

    @property
    def caller(self) -> Caller:
        return Caller(self.tenant, self.scopes, f"flow {self.flow_id}")

    @cached_property
    def expanded(self) -> dict[str, Any]:
        """The template's definition, with every variable replaced."""
        variables = {**self.parameters, "id": self.flow_id, "class": self.template.name}
        result = dict(self.template.definition) | {"parameters": dict(self.parameters)}
        for section in ("class", "flow", "interfaces"):
            entries = self.template.section(section).items()
            result[section] = {_fill(key, variables): _expand(entry, variables) for key, entry in entries}
        return result

    @cached_property
    def steps(self) -> dict[str, Step]:
        """By processor. One that stands in both sections is listed for `flow`."""
        return {each.processor: each for each in self.all_steps()}

    def all_steps(self) -> Iterator[Step]:
        for section, (reads, writes, _) in templates.STEP_FIELDS.items():
            for key, entry in self.expanded[section].items():
                name, settings = key.rpartition(":")[0], entry.get("settings") or {}
                yield Step(name, section == "class", entry.get(reads, ""), entry.get(writes), settings)

    @property
    def interfaces(self) -> dict[str, str | dict[str, str]]:
        return dict(self.expanded["interfaces"])

    def readers(self, queue: str | None) -> list[str]:
        return [each.processor for each in self.steps.values() if each.reads == queue]

    def route(self, queue: str | None) -> Route:
        return Route(self.readers(queue), None, self.flow_id, self.template.name, self.template.version)


def _expand(value: Any, variables: Mapping[str, Any]) -> Any:
    """A string that is one variable takes that variable's type. A setting that comes to nothing is left out."""
    if isinstance(value, dict):
        return {key: each for key, given in value.items() if (each := _expand(given, variables)) is not None}
    if isinstance(value, list):
        return [_expand(each, variables) for each in value]
    if not isinstance(value, str):
        return value
    whole = VARIABLE.fullmatch(value)
    return variables[whole[2]] if whole and whole[2] in variables else _fill(value, variables)


def _fill(text: str, variables: Mapping[str, Any]) -> str:
    def replacement(match: re.Match[str]) -> str:
        value = match[1] or variables.get(match[2], match[0])
        return value if isinstance(value, str) else exact.dumps(value)

    return VARIABLE.sub(replacement, text)


def variables_in(value: Any, place: Place) -> Iterator[tuple[Place, str, bool]]:
    """Each variable's place and name, and whether it is the whole of its string."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from variables_in(each, (*place, key))
    elif isinstance(value, str):
        yield from ((place, match[2], match[0] == value) for match in VARIABLE.finditer(value) if match[2])
