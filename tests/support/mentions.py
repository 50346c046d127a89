"""Extracted entities, written as the extract worker writes them but with no model."""

import hashlib
import json

WITHOUT_A_MODEL = ["validate", "promote", "project", "embed", "names", "embed_names", "resolve"]


def mention(repo, name, description=None, *, type="company", document=None, scopes=None, **identifiers):
    """One mention in a document of its own. Returns the entity's id."""
    text = f"{name}. {description}"
    document = document or "doc-" + _digest(text, type, scopes, identifiers)
    return mention_all(repo, [(name, description)], text, document, type, scopes, identifiers)[0]


def mention_all(repo, named, text="Many names.", document="many", type="company", scopes=None, identifiers=None):
    revision = repo.add_document(document, text, source_id="registry", policy_scope=scopes)
    origin = {"source_document_id": document, "source_revision": revision, "extractor_version": "test"}
    rows = [
        {
            "entity_id": "ent_" + _digest(type, name, identifiers or None),
            "name": name,
            "type": type,
            "description": description,
            "identifiers": identifiers or None,
            "span_start": 0,
            "span_end": len(text),
            **origin,
        }
        for name, description in named
    ]
    statement = "select distinct status from ledger_data.add_entities(%s::jsonb, 'extract', null)"
    assert repo._session.write(lambda transaction: transaction.column(statement, json.dumps(rows))) == ["created"]
    return [row["entity_id"] for row in rows]


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
