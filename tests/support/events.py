"""Claims of events, which are the only claims that have vectors and keywords of their own."""

import zlib


def report(repo, subject, predicate, object_id=None, *, event=None, **fields):
    """Records an event with one claim, and returns the claim's id."""
    claim = {"subject_id": subject, "predicate": predicate, "object_id": object_id, "pointer": "", **fields}
    event = event or f"event-{zlib.crc32(repr(claim).encode()):08x}"
    [outcome] = repo.record_event(event, source_id="registry", time="2024-01-01", payload=1, claims=[claim])
    assert outcome.status != "refused", outcome
    return outcome.id
