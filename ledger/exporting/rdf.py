"""RDF as Turtle and as JSON-LD, written a node at a time. The RDF libraries hold a whole graph in memory."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple, TextIO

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


class Iri(NamedTuple):
    """Already percent-encoded."""

    text: str


class Resource(NamedTuple):
    """A property's value is an Iri, a literal, a list of those, or None for no statement."""

    iri: Iri
    types: tuple[str, ...]
    properties: dict[str, object]

    def statements(self) -> Iterator[tuple[str, list[object]]]:
        for name, value in self.properties.items():
            if value is not None and value != []:
                yield name, value if isinstance(value, list) else [value]


def write_turtle(nodes: Iterable[Resource], file: TextIO) -> None:
    def term(value: object) -> str:
        if isinstance(value, Iri):
            return f"<{value.text}>"
        # Every escape of a JSON string is one of Turtle's too.
        literal = spelling.as_json(spelling.as_text(value))
        return f"{literal}^^{DATATYPES[type(value)]}" if type(value) in DATATYPES else literal

    file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    for node in nodes:
        said = "".join(f" ;\n    {name} {', '.join(map(term, values))}" for name, values in node.statements())
        file.write(f"\n{term(node.iri)} a {', '.join(node.types)}{said} .\n")


def write_json_ld(nodes: Iterable[Resource], file: TextIO) -> None:
    def term(value: object) -> object:
        if isinstance(value, Iri):
            return {"@id": value.text}
        text = spelling.as_text(value)
        return {"@value": text, "@type": DATATYPES[type(value)]} if type(value) in DATATYPES else text

    file.write(f'{{"@context": {spelling.as_json(PREFIXES)}, "@graph": [')
    for number, node in enumerate(nodes):
        said = {name: [term(each) for each in values] for name, values in node.statements()}
        file.write(
            ("," if number else "") + "\n" + spelling.as_json({"@id": node.iri.text, "@type": node.types, **said})
        )
    file.write("\n]}\n")
