"""RDF as Turtle and as JSON-LD, written a node at a time. The RDF libraries hold a whole graph in memory."""

from collections.abc import Callable, Iterable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache, partial
from json.encoder import encode_basestring
from typing import Any, NamedTuple, TextIO

from ledger.exporting import spelling

PREFIXES = {
    "prov": "http://www.w3.org/ns/prov#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "ledger": "urn:claim-ledger:term:",
}
DATATYPES = {
    bool: "xsd:boolean",
    int: "xsd:integer",
    float: "xsd:double",
    Decimal: "xsd:decimal",
    datetime: "xsd:dateTime",
}


class Iri(str):
    """Already percent-encoded, so neither format has anything to escape in it."""

    __slots__ = ()


class Resource(NamedTuple):
    """A property's value is an Iri, a literal, a list of those, or None for no statement."""

    iri: Iri
    types: tuple[str, ...]
    properties: dict[str, object]


def _spellers(iri: str, typed: str) -> dict[type, Callable[[Any], str]]:
    """How a format writes each type of value, given its templates for an IRI and for a literal with a datatype."""

    def literal(datatype: str, value: object) -> str:
        return typed % (spelling.as_text(value), datatype)

    # Every escape of a JSON string is one of Turtle's too.
    spellers: dict[type, Callable[[Any], str]] = {Iri: iri.__mod__, str: encode_basestring}
    spellers |= {kind: partial(literal, datatype) for kind, datatype in DATATYPES.items()}
    # These repeat from claim to claim. Equal floats, such as 0.0 and -0.0, may be spelt differently.
    spellers |= {kind: lru_cache(4096)(spellers[kind]) for kind in (bool, int, datetime)}
    # Most literals are floats, and this spells one without calling any Python code.
    spellers[float] = (typed % ("%r", DATATYPES[float])).__mod__
    spellers[list] = lambda values: ", ".join([spellers[type(each)](each) for each in values])
    return spellers


def write_turtle(nodes: Iterable[Resource], file: TextIO) -> None:
    spell = _spellers("<%s>", '"%s"^^%s')
    file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    for iri, types, properties in nodes:
        said = [
            f" ;\n    {name} {terms}"
            for name, value in properties.items()
            if value is not None and (terms := spell[type(value)](value))
        ]
        file.write(f"\n<{iri}> a {', '.join(types)}{''.join(said)} .\n")


def write_json_ld(nodes: Iterable[Resource], file: TextIO) -> None:
    spell = _spellers('{"@id": "%s"}', '{"@value": "%s", "@type": "%s"}')
    file.write(f'{{"@context": {spelling.as_json(PREFIXES)}, "@graph": [')
    for number, (iri, types, properties) in enumerate(nodes):
        said = [
            f', "{name}": [{terms}]'
            for name, value in properties.items()
            if value is not None and (terms := spell[type(value)](value))
        ]
        kinds = '", "'.join(types)
        file.write(f'{"," if number else ""}\n{{"@id": "{iri}", "@type": ["{kinds}"]{"".join(said)}}}')
    file.write("\n]}\n")
