"""What a reload reads and writes under the `decide` lock, in whatever order the files come."""

import random

import pytest

from ledger.loading.fact_tables import publishing
from tests.support.common import work
from tests.support.snapshots import decisions, rows_read_by_publishing

SIZE = 400
# Each claim's runs as a read finds them, beside those worked out from every publication.
RUNS = """
    select c.claim_id, ledger_data.runs_before(c.tenant_id, c.record_no, c.document_id, true, '{0}'),
        (ledger_data.follow_publications(array[c]))[1]
    from ledger_data.claims c, ledger_data.latest_decision(c.tenant_id, c.record_no, null)
"""
NEWEST_RUNS = """
    select ledger_data.follow_publications(array[c]) from ledger_data.claims c
    where record_no = (select max(record_no) from ledger_data.claims)
"""
LIST_BLOCKS = """
    select pg_stat_get_xact_blocks_fetched(reltoastrelid) from pg_class where oid = 'ledger_data.publications'::regclass
"""


@pytest.fixture
def load(db, repo, tmp_path):
    def load(rows, published_at, header="subject,predicate,value", then_work=True):
        (path := tmp_path / "list.csv").write_text("\n".join([header, *rows, ""]))
        assert repo.load(path, published_at=published_at).problems == []
        if then_work:
            work(db, only=["validate", "promote"])

    return load


def edited(day):
    """Two rows are the day's own."""
    return [f"s{n},P,{f'day {day}' if n < 2 else 'same'}" for n in range(SIZE)]


def told(repo, day):
    return sorted(f"{each.subject_id},P,{each.value}" for each in repo.facts(valid_at=f"2024-01-{day:02}T12:00"))


@pytest.mark.long_but_first
@pytest.mark.citus
@pytest.mark.parametrize("first", ["2024-01-20", None])
def test_an_earlier_file_writes_decisions_only_for_what_differs(db, repo, load, first):
    load(edited(20), first)
    for day in (10, 5, 15, 7):
        work(db)
        before = decisions(repo)
        load(edited(day), f"2024-01-{day:02}")
        assert 2 <= decisions(repo) - before <= 6
    work(db)
    for day in (5, 7, 10, 15):
        assert told(repo, day) == sorted(edited(day))
    assert {each.value for each in repo.facts("s0")} == {"day 20"}


def test_an_earlier_file_reads_no_more_than_a_later_one(load, monkeypatch):
    read = rows_read_by_publishing(monkeypatch)
    for day in (10, 20, 5, 15):
        load(edited(day), f"2024-01-{day:02}")
    _, later, earliest, between = read
    assert SIZE < later < 5 * SIZE
    assert max(earliest, between) < 1.2 * later


@pytest.mark.long_but_first
@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(n, marks=pytest.mark.long) for n in range(4, 60))])
def test_runs_are_right_in_any_order(load, superuser, seed):
    rng = random.Random(seed)
    rows = [f"s{n},P,v,{'2020' * (n % 3 == 1)},{'2021-02-03' * (n % 4 == 2)}" for n in range(36)]
    dates = [f"2024-01-{day:02}" for day in rng.sample(range(1, 20), 7)]
    dates += [None, None, rng.choice(dates)]
    rng.shuffle(dates)
    for published_at in dates:
        kept = [row for n, row in enumerate(rows) if rng.random() > n / 60]
        load(kept, published_at, "subject,predicate,value,valid_from,observed_at", then_work=rng.random() < 0.8)
        assert [each for each in superuser.execute(RUNS) if each[1] != each[2]] == []


def test_a_new_row_costs_the_same_after_many_files(db, load, superuser):
    def blocks_read():
        """Lists are long, so they are kept out of line."""
        with superuser.transaction():
            [[before]] = superuser.execute(LIST_BLOCKS)
            superuser.execute(NEWEST_RUNS)
            return superuser.execute(LIST_BLOCKS).fetchone()[0] - before

    for day in (1, 2):
        load(edited(day), f"2024-01-{day:02}")
    early = blocks_read()
    for day in range(3, 13):
        load(edited(day), f"2024-01-{day:02}")
    assert 0 < blocks_read() <= 1.5 * early


@pytest.mark.citus
def test_a_row_counts_in_a_file_whose_load_was_stopped_before_writing_it(repo, load, monkeypatch):
    load(["a,P,1"], "2024-01-01")
    with monkeypatch.context() as patch:
        patch.setattr(publishing.Publisher, "_new_claims", lambda *_: iter(()))
        load(["a,P,1", "b,P,2"], "2024-01-02")
    load(["a,P,1"], "2024-01-03")
    load(["a,P,1"], "2024-01-04")
    load(["a,P,1", "b,P,2"], "2024-01-05")
    assert [len(told(repo, day)) for day in range(1, 6)] == [1, 2, 1, 1, 2]
