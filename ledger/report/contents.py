"""What a report holds. One statement reads it, so it is one snapshot, and every score in it comes from the rules."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from ledger.db.session import Session
from ledger.facts.reading import View
from ledger.progress import Progress

Json = dict[str, Any]


@dataclass(frozen=True)
class Limits:
    """What is past one is left out, and the page says so. Lengths are in characters."""

    claims: int = 25_000
    claims_per_fact: int = 200
    characters: int = 5_000_000  # of the texts that are shown whole
    text_length: int = 500_000  # of one of them
    quote_length: int = 1_000  # in a text that is not whole
    quote_margin: int = 150
    label_length: int = 500  # of a name, a title, a value, qualifiers or a reason
    curve_samples: int = 50_000  # claims times the moments at which they are scored


LIMITS = Limits()


def read(session: Session, entity: str | None, document: str | None, view: View, progress: Progress | None) -> Json:
    session.rows("select ledger_data.require_settled(%s)", view.known_at)
    with _ticking(progress), session.snapshot() as transaction:
        report: Json = transaction.value(
            "select ledger_data.report(%s, %s, %s, %s, %s, %s)", entity, document, *view, json.dumps(asdict(LIMITS))
        )
    _renumber(report)
    report["notes"] = list(_notes(report, view))
    report["communities"] = _communities(report)
    report["document_id"] = document
    report["is_present"] = not any(view)
    return report


@contextmanager
def _ticking(progress: Progress | None) -> Iterator[None]:
    """One statement cannot say how far it has come, only that it is still running."""
    started, done = time.monotonic(), threading.Event()

    def tick() -> None:
        while progress and not done.wait(0.2):
            progress.update(f"Applying the fact rules: {time.monotonic() - started:.0f} s")

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def _renumber(report: Json) -> None:
    """The database's own numbers would tell how much else it holds."""
    texts = {text.pop("number"): place for place, text in enumerate(report["texts"])}
    facts: dict[str, int] = {}
    for value in report["values"]:
        value["fact"] = facts.setdefault(value.pop("fact_id"), len(facts))
        for claim in value["claims"]:
            claim["text"] = texts[claim["text"]]


def _communities(report: Json) -> list[Json]:
    """Those with a member in the report, and only those members. Parents come before their children."""
    shown = {entity["entity_id"] for entity in report["entities"]}
    places: dict[int, int] = {}
    kept: list[Json] = []
    for community in report["communities"] or []:
        if members := [each for each in community["entity_ids"] if each in shown]:
            places[community["community_id"]] = len(kept)
            kept.append({"parent": places.get(community["parent_id"]), "members": members})
    return kept


def _notes(report: Json, view: View) -> Iterator[str]:
    """What a reader must know before trusting the page to be complete."""
    values, texts = report["values"], report["texts"]
    shown = sum(len(value["claims"]) for value in values)
    if shown < report["claims"]:
        yield (
            f"Left out: {report['claims'] - shown:,} of {report['claims']:,} claims. A report holds "
            f"{LIMITS.claims:,}, and {LIMITS.claims_per_fact:,} of one fact; scores count every claim."
        )
    if cut := sum(not text["is_whole"] for text in texts):
        yield f"Left out: all but the passages around the quotes, in {cut:,} of the texts."
    decaying = [each for each in values if "half_life_days" in each and any(v["is_accepted"] for v in each["versions"])]
    if flat := sum("curve" not in value for value in decaying):
        yield f"Left out: the decay curves of {flat:,} of {len(decaying):,} values. Their scores are exact."
    if view.known_at:
        yield "This is what the ledger knew at the time above. It may hold claims that have since been retracted."
    if report["communities"] is None:
        yield "These scopes have no communities. To get them, run `ledger add-audience` and then `ledger work`."
