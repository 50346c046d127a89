"""Pages of facts and claims."""

import pytest

from ledger import InvalidInput
from tests.support.common import link, say, work


def pages(read, **options):
    after = None
    while True:
        page = read(after=after, **options)
        yield page.items
        if (after := page.next) is None:
            return


def test_pages_hold_each_fact_once_whatever_their_size(db, repo):
    link(repo, [(f"{name}{n}", f"to{m}") for name in ("a", "B", "é") for n in range(9) for m in range(n % 4)])
    link(repo, [("a3", "x"), ("zz", "y")], "OWNS", document="owning")
    say(db.repository("default", ["secret"]), "a2", "LINKS", "hidden")
    say(repo, "a0", "LINKS", "rumour", confidence=0.1)
    repo.merge("zz", "a1")
    # Into an id that is the subject of no claim.
    repo.merge("B2", "to0")
    work(db)
    for about in ({}, {"predicate": "OWNS"}, {"subject": "zz"}, {"subject": "nobody"}):
        whole = sorted(repo.facts(**about), key=lambda each: each.fact_id)
        assert whole or about == {"subject": "nobody"}
        for limit in (1, 7, len(whole) or 1):
            found = list(pages(repo.facts_page, limit=limit, **about))
            assert sorted((each for page in found for each in page), key=lambda each: each.fact_id) == whole
            assert {len(page) for page in found[:-1]} <= {limit}
            assert found[-1] or not whole


def test_writes_between_pages_repeat_and_skip_nothing(db, repo):
    first = say(repo, "b", "IS", value=1)
    link(repo, [(name, "x") for name in "cdef"])
    work(db)
    known_at = repo.settle()
    page = repo.facts_page(limit=2)
    repo.retract(claim=first, reason="wrong")
    link(repo, [("a", "x"), ("a", "y"), ("g", "x")], document="more")
    work(db)
    assert [each.subject_id for each in page.items + repo.facts_page(after=page.next).items] == list("bcdefg")
    assert [each.subject_id for each in repo.facts_page(after=page.next, known_at=known_at).items] == list("def")


def test_pages_of_claims(db, repo):
    link(repo, [("a", f"to{n}") for n in range(5)])
    rumour = say(repo, "a", "LINKS", "rumour", confidence=0.1)
    say(db.repository("default", ["secret"]), "a", "LINKS", "hidden")
    work(db)
    found = list(pages(repo.claims_page, limit=2, document="links"))
    assert [len(page) for page in found] == [2, 2, 1]
    assert sorted(each.quote for page in found for each in page) == [f"<a LINKS to{n}>" for n in range(5)]
    assert [each.claim_id for each in repo.claims_page(subject="a", state="candidate").items] == [rumour]
    assert len(repo.claims_page().items) == 6
    for after in ("nonsense", "", 5, repo.claims_page(limit=1).next):
        with pytest.raises(InvalidInput, match="after: it is not the `next`"):
            repo.facts_page(after=after)
