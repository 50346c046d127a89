"""Templates: their shape, and the places in them that errors name."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ledger.errors import InvalidInput
from ledger.records import fields

STANDARD = "standard-rag"
# Raise this with each change to its file. An instance keeps the version that it was started with.
STANDARD_VERSION = 1
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
SECTIONS = ("class", "flow", "interfaces", "parameters")
STEP_FIELDS = {"class": ("request", "response", "settings"), "flow": ("input", "output", "settings")}
MOST_ENTRIES = 100  # of a section

Place = tuple[str | int, ...]


class TemplateFault(NamedTuple):
    place: Place
    reason: str


@dataclass(frozen=True)
class Template:
    """`source` is the text of its file, while that is at hand. `label` is how errors name it."""

    name: str
    version: int
    definition: dict[str, Any]
    source: str | None = field(default=None, repr=False, compare=False)
    label: str | None = field(default=None, repr=False, compare=False)

    def section(self, name: str) -> dict[str, Any]:
        return self.definition.get(name) or {}

    def refuse(self, faults: Iterable[TemplateFault]) -> None:
        """Raises with all the faults, if there are any, so that one edit can mend them."""
        lines = [
            ": ".join(filter(None, [f"{self.label or self.name}{self._line(place)}", _path(place), reason]))
            for place, reason in dict.fromkeys(faults)
        ]
        if lines:
            raise InvalidInput("\n".join(lines))

    def _line(self, place: Place) -> str:
        # The json module keeps no positions. YAML's parser does, and reads JSON that is indented with spaces.
        import yaml

        try:
            node = mark = yaml.compose((self.source or "").replace("\t", " "), yaml.BaseLoader)
        except yaml.YAMLError:
            return ""
        for part in place:
            if isinstance(node, yaml.MappingNode):
                mark, node = next(((key, value) for key, value in node.value if key.value == part), (mark, None))
        return f":{mark.start_mark.line + 1}" if mark else ""


def _path(place: Place) -> str:
    return " > ".join(str(part)[:80] for part in place)


def checked_name(what: str, name: object) -> str:
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise InvalidInput(f"{name!r:.80} is not 1 to 64 letters, digits, dots, dashes and underscores", what)
    return name


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    names = list(known)
    near = get_close_matches(name[:100], names, n=1)
    advice = f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}" if names else "there are none"
    return f"there is no {what} {name!r:.80}; {advice}"


@cache
def standard() -> Template:
    return Template(
        STANDARD, STANDARD_VERSION, json.loads(files(__package__).joinpath(f"{STANDARD}.json").read_bytes())
    )


def faults_of_shape(definition: object) -> Iterator[TemplateFault]:
    """What would keep a template from being expanded at all."""
    if not isinstance(definition, dict):
        yield TemplateFault((), "a template is a JSON object")
        return
    try:
        fields.checked(fields.JsonObject, "", definition)
    except InvalidInput as error:
        yield TemplateFault((), error.reason)
        return
    yield from _unknown_fields((), definition, (*SECTIONS, "description", "tags"))
    for name, kind in (("description", fields.Text | None), ("tags", list[fields.Id] | None)):
        try:
            fields.checked(kind, name, definition.get(name))
        except InvalidInput as error:
            yield TemplateFault((name,), error.reason)
    if not definition.get("interfaces"):
        yield TemplateFault(("interfaces",), "a template needs at least one")
    for section in SECTIONS:
        entries = definition.get(section) or {}
        if not isinstance(entries, dict) or len(entries) > MOST_ENTRIES:
            yield TemplateFault((section,), f"it must be an object with at most {MOST_ENTRIES} entries")
            continue
        for key, entry in entries.items():
            yield from _faults_of_entry(section, key, entry)


def _faults_of_entry(section: str, key: str, entry: object) -> Iterator[TemplateFault]:
    place = (section, key)
    if section == "parameters":
        if key in ("id", "class") or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", key):
            yield TemplateFault(
                place, "a parameter's name is letters, digits, dashes and underscores, and not id or class"
            )
        if not isinstance(entry, str):
            yield TemplateFault(place, 'it must be the name of a parameter definition, such as "chunk-size"')
    elif section == "interfaces":
        if not NAME.fullmatch(key):
            yield TemplateFault(place, "an interface's name is letters, digits, dots, dashes and underscores")
        if not isinstance(entry, str):
            yield from _faults_of_queues(place, entry, ("request", "response"))
    else:
        suffix = ":{class}" if section == "class" else ":{id}"
        if not key.endswith(suffix):
            yield TemplateFault(place, f"a processor of the {section} section is named NAME{suffix}")
        yield from _faults_of_queues(place, entry, STEP_FIELDS[section])


def _faults_of_queues(place: Place, entry: object, known: tuple[str, ...]) -> Iterator[TemplateFault]:
    if not isinstance(entry, dict):
        yield TemplateFault(place, f"it must be an object with {', '.join(known)}")
        return
    yield from _unknown_fields(place, entry, known)
    for name in known:
        value = entry.get(name)
        if value is None and name not in ("output", "settings"):
            yield TemplateFault(place, f"it needs its {name} queue")
        elif value is not None and not isinstance(value, dict if name == "settings" else str):
            yield TemplateFault(
                (*place, name), "it must be an object" if name == "settings" else "it must be one queue's name"
            )


def _unknown_fields(place: Place, entry: Mapping[str, object], known: tuple[str, ...]) -> Iterator[TemplateFault]:
    return (TemplateFault((*place, name), unknown("field", name, known)) for name in entry if name not in known)
