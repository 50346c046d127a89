"""A writer's quote becomes the span of its one place."""

import pytest

pytestmark = pytest.mark.core

TEXT = (
    "**Acme** ac-\nquired [Borealis](http://b.example) and its \ufb01rm. It paid 15 million, then 5 million.\n"
    "~~Acme is shut.~~ Ada is unable to sign, and can't come. It holds 10^6 litres and fell -7 points.\n"
    "Ada takes *warfarin*. Bea takes\nwarfarin. 서울은 크다."
)


def claims(repo, *quotes, **more):
    repo.add_document("doc", TEXT, source_id="s")
    cited = {"predicate": "SAYS", "value": 1, "source_document_id": "doc", "extractor_version": "1", **more}
    return [{**cited, "subject_id": f"s{n}", "quote": quote} for n, quote in enumerate(quotes)]


def test_a_true_quote_cites_the_stored_text(db, repo):
    stored = {
        "Acme acquired Borealis": "**Acme** ac-\nquired [Borealis](http://b.example)",
        "its firm": "its \ufb01rm",
        "5 million": "5 million",
        "takes *warfarin*": "takes *warfarin*",
        "서울": "서울",
    }
    repo.append(claims(repo, *stored))
    rows = db.sql("select span_start, quote from ledger.claims order by subject_id")
    assert [(row["span_start"], row["quote"]) for row in rows] == [
        (TEXT.rindex(each), each) for each in stored.values()
    ]


def test_an_ambiguous_or_altered_quote_is_refused(repo):
    reasons = {
        "takes warfarin": f"ambiguous: it stands at {TEXT.index('takes')} and at {TEXT.rindex('takes')}",
        "Acme is shut.": "struck out",
        **dict.fromkeys(["able to sign", "and can", "holds 10", "6 litres", "7 points", "paid 1"], "part of a longer"),
        "holds 106 litres": "not in revision",
    }
    outcomes = repo.append(claims(repo, *reasons))
    assert [reason in (each.reason or "") for each, reason in zip(outcomes, reasons.values(), strict=True)] == [
        True
    ] * 9


def test_a_span_chooses_the_place_and_must_hold_no_more_than_the_quote(repo):
    span = {"start": TEXT.index("Bea"), "end": TEXT.rindex("warfarin") + 8}
    outcomes = repo.append(claims(repo, "Bea takes warfarin", "takes warfarin", source_span=span))
    assert [each.status for each in outcomes] == ["created", "refused"]
