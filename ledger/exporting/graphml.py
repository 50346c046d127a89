"""The present facts as a GraphML graph."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TextIO
from xml.sax.saxutils import escape

from ledger.exporting import spelling
from ledger.exporting.snapshot import Snapshot

KEYS = {
    "node": dict.fromkeys(("label", "kind", "entity_id", "type", "description", "unit"), "string"),
    "edge": dict.fromkeys(("label", "predicate", "valid_from", "valid_to", "qualifiers", "claim_ids"), "string")
    | dict.fromkeys(("score", "support", "belief"), "double")
    | {"is_contested": "boolean"},
}
# XML 1.0 has no way to write these.
NOT_XML = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
NEEDS_CARE = re.compile(r"[\x01-\x1f&<>\ufffe\uffff]")
NOT_IN_A_TOKEN = re.compile(r"[^A-Za-z0-9:.-]")


def write(snapshot: Snapshot, file: TextIO) -> None:
    replaced = 0

    def element(tag: str, data: Mapping[str, object], **ids: str) -> None:
        nonlocal replaced
        parts = [f"    <{tag}", *[f' {name}="{each}"' for name, each in ids.items()], ">"]
        for name in KEYS[tag]:
            if (value := data.get(name)) is not None:
                text = spelling.as_text(value)
                if NEEDS_CARE.search(text):
                    text, count = NOT_XML.subn("\ufffd", text)
                    replaced += count
                    # A parser would turn a bare carriage return into a line feed.
                    text = escape(text, {"\r": "&#13;"})
                parts.append(f'<data key="{tag}.{name}">{text}</data>')
        file.write(f"{''.join(parts)}</{tag}>\n")

    file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for tag, keys in KEYS.items():
        for name, kind in keys.items():
            file.write(f'  <key id="{tag}.{name}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n')
    file.write('  <graph edgedefault="directed">\n')
    for entity in snapshot.rows("entities", "graphml_entities"):
        element("node", entity | {"label": entity["name"], "kind": "entity"}, id=_token(entity["entity_id"]))
    for fact in snapshot.rows("facts", "export_facts"):
        if fact["object_id"] is None:
            target = f"_value_{fact['fact_id']}"
            label = f"{spelling.as_text(fact['value'])} {fact['unit']}" if fact["unit"] else fact["value"]
            value = {"label": label, "kind": "value", "type": spelling.value_type(fact["value"]), "unit": fact["unit"]}
            element("node", value, id=target)
        else:
            target = _token(fact["object_id"])
        element(
            "edge",
            fact | {"label": fact["predicate"]},
            id=fact["fact_id"],
            source=_token(fact["subject_id"]),
            target=target,
        )
    file.write("  </graph>\n</graphml>\n")
    if replaced:
        snapshot.notes.append(f"{replaced:,} control character(s) that XML cannot hold were written as U+FFFD.")


@lru_cache(16_384)
def _token(entity_id: str) -> str:
    """GraphML's ids are XML name tokens. No two entities get the same one."""
    return NOT_IN_A_TOKEN.sub(lambda match: f"_{ord(match[0]):x}_", entity_id)
