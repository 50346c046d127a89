"""Claims that wait for a reviewer."""

from tests.support.common import ACME, HQ, say

QUOTE = "approved the merger"


def contest(repo, subject=ACME, *, winner=0.9, rival=0.8, **fields):
    """Two sources differ on a predicate of `one_at_a_time`. Returns the claims for Oslo, which wins, and Bern."""
    return (
        say(repo, subject, HQ, "oslo", source="registry", confidence=winner, observed_at="2020", **fields),
        say(repo, subject, HQ, "bern", source="news", confidence=rival, observed_at="2020", **fields),
    )


def minutes(repo, sentence, year, document="minutes"):
    text = f"The board met in May.  {sentence} It then rose."
    repo.add_document(document, text, source_id="board", published_at=year)


def reworded(repo, subject=ACME, document="minutes"):
    """A claim from 2020 whose sentence was changed in 2022."""
    minutes(repo, f"It has {QUOTE}.", "2020", document)
    claim = {"subject_id": subject, "predicate": "MERGER", "value": "approved", "extractor_version": "test"}
    [outcome] = repo.append([claim | {"source_document_id": document, "quote": QUOTE}])
    minutes(repo, f"It has not\n{QUOTE}, so far.", "2022", document)
    return outcome.id


def listed(repo, **asked):
    return [(each.claim_id, each.waits_for) for each in repo.review_queue(**asked)]
