"""A page of cases reads about its own rows, however long the queue is."""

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
        # Of a subject's claims, only the candidates are looked at.
        before = connection.exec_driver_sql(DECISIONS_READ).scalar()
        assert [each.predicate for each in joined.review_cases("candidates", subject="s0").items] == ["CEO"]
        assert connection.exec_driver_sql(DECISIONS_READ).scalar() - before < 20
