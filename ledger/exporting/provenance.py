"""The ledger in the terms of W3C PROV-O.

A claim is described, and never asserted as a triple of its own, since it may be rejected or hold only for a time.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote

from ledger.db.database import Row
from ledger.exporting import spelling
from ledger.exporting.rdf import Iri, Resource
from ledger.exporting.snapshot import Snapshot

NEEDS_NO_QUOTING = re.compile(r"[A-Za-z0-9_:~-][A-Za-z0-9_:~.-]*")


def _segment(text: str) -> str:
    if NEEDS_NO_QUOTING.fullmatch(text):
        return text
    # Dots too, if that is all there is: an id of ".." would climb the path.
    return quote(text, safe=":") if text.strip(".") else "%2E" * len(text)


class Provenance:
    def __init__(self, snapshot: Snapshot, base_iri: str | None) -> None:
        self._rows = snapshot.rows
        self._base = base_iri or f"urn:claim-ledger:tenant:{quote(snapshot.caller.tenant, safe='')}/"
        # For what many claims refer to.
        self._shared_iri = lru_cache(16_384)(self._iri)

    def nodes(self) -> Iterator[Resource]:
        for part in (self._documents, self._extractions, self._claims, self._reviews, self._entities, self._facts):
            yield from part()

    def _iri(self, kind: str, *ids: str) -> Iri:
        return Iri(f"{self._base}{kind}/{'/'.join(map(_segment, ids))}")

    def _revision(self, row: Row) -> Iri:
        return self._shared_iri("revision", row["document_id"], row["revision"])

    def _extraction(self, row: Row) -> Iri:
        return self._shared_iri("extraction", row["extractor_version"], row["document_id"], row["revision"])

    def _statement(self, row: Row) -> dict[str, object]:
        return {
            "ledger:subject": self._shared_iri("entity", row["subject_id"]),
            "ledger:predicate": row["predicate"],
            "ledger:object": row["object_id"] and self._shared_iri("entity", row["object_id"]),
            "ledger:value": row["value"],
            "ledger:unit": row["unit"],
            "ledger:validFrom": row["valid_from"],
            "ledger:validTo": row["valid_to"],
            "ledger:qualifiers": row["qualifiers"] and spelling.as_json(row["qualifiers"]),
        }

    def _documents(self) -> Iterator[Resource]:
        for row in self._rows("sources", "prov_sources"):
            said = {"rdfs:label": row["source_id"], "ledger:weight": row["weight"], "ledger:group": row["source_group"]}
            yield Resource(self._iri("source", row["source_id"]), ("prov:Agent", "ledger:Source"), said)
        for row in self._rows("documents", "prov_documents"):
            said = {
                "rdfs:label": row["document_id"],
                "prov:wasAttributedTo": self._iri("source", row["source_id"]),
                "ledger:scope": row["scopes"],
            }
            yield Resource(self._iri("document", row["document_id"]), ("prov:Entity", "ledger:Document"), said)
        for row in self._rows("revisions", "prov_revisions"):
            earlier = row["earlier"] and self._iri("revision", row["document_id"], row["earlier"])
            said = {
                "rdfs:label": row["title"],
                "prov:specializationOf": self._iri("document", row["document_id"]),
                "prov:wasRevisionOf": earlier,
                "prov:generatedAtTime": row["times"][0],
                "ledger:publishedAt": row["times"],
                "ledger:digest": row["revision"],
                "ledger:uri": row["uri"],
            }
            yield Resource(self._revision(row), ("prov:Entity", "ledger:Revision"), said)
        for row in self._rows("events", "prov_events"):
            said = {
                "prov:wasDerivedFrom": self._revision(row),
                "rdfs:comment": row["description"],
                "ledger:type": row["type"],
                "ledger:time": row["time"],
                "ledger:participant": [self._iri("entity", each) for each in row["participants"]],
            }
            yield Resource(self._iri("event", row["event_id"]), ("prov:Entity", "ledger:Event"), said)

    def _extractions(self) -> Iterator[Resource]:
        last = None
        for row in self._rows("extractions", "prov_extractions"):
            extractor = self._iri("extractor", row["extractor_version"])
            if extractor != last:
                yield Resource(
                    last := extractor, ("prov:Agent", "prov:SoftwareAgent"), {"rdfs:label": row["extractor_version"]}
                )
            said: dict[str, object] = {"prov:used": self._revision(row), "prov:wasAssociatedWith": extractor}
            yield Resource(self._extraction(row), ("prov:Activity", "ledger:Extraction"), said)

    def _claims(self) -> Iterator[Resource]:
        for row in self._rows("claims", "export_claims"):
            spans = self._shared_iri("span", row["document_id"], row["revision"])
            span = Iri(f"{spans}/{row['span_start']}-{row['span_end']}")
            said = {
                "prov:wasQuotedFrom": self._revision(row),
                "prov:value": row["quote"],
                "ledger:start": row["span_start"],
                "ledger:end": row["span_end"],
            }
            yield Resource(span, ("prov:Entity", "ledger:Span"), said)
            said = self._statement(row) | {
                "prov:wasDerivedFrom": span,
                "prov:wasGeneratedBy": self._extraction(row),
                "prov:wasAttributedTo": self._shared_iri("source", row["source_id"]),
                "prov:generatedAtTime": row["recorded_at"],
                "rdfs:comment": row["description"],
                "ledger:state": row["state"],
                "ledger:stance": row["stance"],
                "ledger:confidence": row["confidence"],
                "ledger:observedAt": row["observed_at"],
                "ledger:ttlDays": row["ttl_days"],
                "ledger:scope": row["scopes"],
                "ledger:event": row["event_id"] and self._iri("event", row["event_id"]),
            }
            # A class of its own, so that a query which ignores the stance cannot take it for an assertion.
            kind = "ledger:Denial" if row["stance"] == "denied" else "ledger:Claim"
            yield Resource(self._iri("claim", row["claim_id"]), ("prov:Entity", kind), said)

    def _reviews(self) -> Iterator[Resource]:
        last = None
        for row in self._rows("reviews", "prov_reviews"):
            reviewer = self._iri("reviewer", row["reviewer"])
            if reviewer != last:
                yield Resource(last := reviewer, ("prov:Agent",), {"rdfs:label": row["reviewer"]})
            said = {
                "prov:used": self._iri("claim", row["claim_id"]),
                "prov:wasAssociatedWith": reviewer,
                "prov:endedAtTime": row["recorded_at"],
                "ledger:verdict": row["verdict"],
                "rdfs:comment": row["reason"],
            }
            yield Resource(
                self._iri("review", row["claim_id"], str(row["number"])), ("prov:Activity", "ledger:Review"), said
            )

    def _entities(self) -> Iterator[Resource]:
        for row in self._rows("entities", "prov_entities"):
            said = {
                "rdfs:label": row["name"],
                "rdfs:comment": row["description"],
                "ledger:id": row["entity_id"],
                "ledger:type": row["type"],
                "prov:alternateOf": row["merged_into"] and self._iri("entity", row["merged_into"]),
            }
            yield Resource(self._iri("entity", row["entity_id"]), ("prov:Entity", "ledger:Entity"), said)

    def _facts(self) -> Iterator[Resource]:
        for row in self._rows("facts", "export_facts"):
            said = self._statement(row) | {
                "prov:wasDerivedFrom": [self._iri("claim", each) for each in row["claim_ids"]],
                "ledger:score": row["score"],
                "ledger:support": row["support"],
                "ledger:belief": row["belief"],
                "ledger:isContested": row["is_contested"],
            }
            yield Resource(self._iri("fact", row["fact_id"]), ("prov:Entity", "ledger:Fact"), said)
