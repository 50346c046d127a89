"""A page of cases reads about its own rows, however long the queue is."""

from dataclasses import asdict

import pytest

from ledger.jobs.workers import FACT_WORKERS
from tests.support.common import HQ, link, one_at_a_time, work
from tests.support.narrow import DECISIONS_READ, ROWS_READ

EACH = 400
PROPOSE = """
    insert into ledger_data.merge_proposals (tenant_id, scopes, entity_id, other_id, basis, score, state)
    select 'default', '{default}', 's' || n, 's' || n + 1, 'spelling', 0.5, 'review' from generate_series(0, %s) n
"""


def test_a_page_does_not_read_the_rest_of_the_queue(db, repo, superuser):
    one_at_a_time(repo)
    for source in "ab":
        repo.add_document(source, "Some words.", source_id=source, published_at="2020")
    said = [(HQ, "a", 0.9), (HQ, "b", 0.8), ("CEO", "a", 0.2)]
    repo.append(
        {"subject_id": f"s{n}", "predicate": predicate, "value": source, "confidence": confidence}
        | {"source_document_id": source, "quote": "words", "extractor_version": "test"}
        for n in range(EACH)
        for predicate, source, confidence in said
    )
    link(repo, [("s0", f"mill-{n}") for n in range(50)])
    repo.add_entities([{"entity_id": f"s{n}", "name": f"Name {n}"} for n in range(EACH)])
    work(db, only=FACT_WORKERS)
    superuser.execute(PROPOSE, [EACH - 2])
    superuser.execute("analyze ledger_data.merge_proposals")
    with db._database._engine.begin() as connection:
        joined = db.repository("default", ["default"], connection=connection)
        for read, kind in (
            (joined.review_cases, ["contests"]),
            (joined.review_cases, ["candidates"]),
            (joined.merge_cases, []),
        ):
            before = connection.exec_driver_sql(ROWS_READ).scalar()
            first = read(*kind, limit=2)
            assert connection.exec_driver_sql(ROWS_READ).scalar() - before < EACH / 2, kind
            assert first.items + read(*kind, limit=2, after=first.next).items == read(*kind, limit=4).items
        before = connection.exec_driver_sql(ROWS_READ).scalar()
        assert len(joined.merge_proposals(2)) == 2
        assert connection.exec_driver_sql(ROWS_READ).scalar() - before < EACH / 2
        # Of a subject's claims, only the candidates are looked at.
        before = connection.exec_driver_sql(DECISIONS_READ).scalar()
        assert [each.predicate for each in joined.review_cases("candidates", subject="s0").items] == ["CEO"]
        assert connection.exec_driver_sql(DECISIONS_READ).scalar() - before < 20


@pytest.mark.citus
@pytest.mark.parametrize("score", [1 / 3, 2 / 3])
def test_proposals_of_several_pages_are_the_views_each_once(db, repo, superuser, score):
    repo.add_entities([{"entity_id": f"s{n}", "name": f"Name {n}"} for n in range(10)])
    superuser.execute(PROPOSE, [8])
    superuser.execute("update ledger_data.merge_proposals set score = %s", [score])
    superuser.execute("update ledger_data.merge_proposals set score = 0.95, state = 'new' where entity_id = 's8'")
    # The proposals s1-s2 and s8-s9 are now one, and lie on different pages.
    repo.merge("s8", "s1")
    repo.merge("s9", "s2")
    listed = repo.merge_proposals()
    assert len(listed) == 8
    viewed = db.sql("select * from ledger.merge_proposals")
    assert all(asdict(each) | {"tenant_id": "default"} in viewed for each in listed)
    assert repo.merge_proposals(7) == listed[:7]
    assert repo.merge_proposals(0) == []

    # As on some hosts. A rounded score in a page's key would repeat or skip its equals.
    with db._database._engine.begin() as connection:
        connection.exec_driver_sql("set local extra_float_digits = 0")
        joined = db.repository("default", ["default"], connection=connection)
        pages = [joined.merge_cases(limit=2)]
        while pages[-1].next and len(pages) < 10:
            pages.append(joined.merge_cases(limit=2, after=pages[-1].next))
        paged = [(each.entity.entity_id, each.into.entity_id) for page in pages for each in page.items]
        assert paged == [(each.entity_id, each.into_id) for each in listed]
        assert connection.exec_driver_sql("show extra_float_digits").scalar() == "0"
