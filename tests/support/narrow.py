"""Comparing the reads that judge only some facts with the rules' answer on all, and counting the rows read."""

from tests.support.stored import act_as

# An index counts the entries that it gave, since some scans fetch no row.
ROWS_READ = """
    select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class where relnamespace = 'ledger_data'::regnamespace
"""
# The rules read one for each claim that they judge.
DECISIONS_READ = "select pg_stat_get_xact_tuples_returned('ledger_data.decisions_by_claim'::regclass)"
# One statement, so that both halves have one clock.
CHANGES = """
    select array(select c::text from ledger.changes(%(since)s, %(until)s, %(at)s) c order by 1), array(
        select c::text
        from ledger.tenant() tenant, ledger.scopes() held,
            ledger_data.reading_for(tenant, held, coalesce(%(at)s::timestamptz, %(since)s), %(since)s) b,
            ledger_data.reading_for(tenant, held, coalesce(%(at)s::timestamptz, %(until)s), %(until)s) a,
            ledger_data.claims_about(a, null, null) nos, ledger_data.compare_facts(b, nos, a, nos) c
        order by 1
    )
"""
ALL_CONTESTS = """
    select e.belief, e.fact_id, e.place, c.claim_id, e.status, e.reason
    from ledger_data.reading_for(ledger.tenant(), ledger.scopes(), %(at)s) r,
        ledger_data.claims_about(r, %(subject)s, null) nos,
        ledger_data.contest_entries(r, nos, %(source)s) e, ledger_data.claims c
    where c.record_no = e.claim_no order by 1, 2, 3
"""
PAGE = """
    select (item).belief, (item).fact_id, place, (item).claim_id, (item).status, (item).reason
    from ledger_data.review_queue_after(
        %(at)s, %(subject)s, null, %(source)s, 'contest', 2, %(belief)s, %(fact)s, %(place)s, %(size)s
    )
"""


def check_changes(superuser, tenant, scopes, since, until=None, at=None):
    """Returns how many changes there are."""
    with superuser.transaction():
        act_as(superuser, tenant, scopes)
        found, expected = superuser.execute(CHANGES, {"since": since, "until": until, "at": at}).fetchone()
    assert found == expected, f"changes for {scopes} from {since} to {until} at {at}"
    return len(found)


def check_contests(superuser, tenant, scopes, at, size=2, subject=None, source=None):
    """Reads the contests a page at a time. Returns how many entries they have."""
    given = {"at": at, "size": size, "subject": subject, "source": source}
    found, after = [], {"belief": -1, "fact": "", "place": 0}
    with superuser.transaction():
        act_as(superuser, tenant, scopes)
        while page := superuser.execute(PAGE, given | after).fetchall():
            found += page
            after = dict(zip(after, page[-1], strict=False))
            if len(page) < size:
                break
        assert found == superuser.execute(ALL_CONTESTS, given).fetchall(), f"contests for {scopes}, {given}"
    return len(found)


def rows_read(superuser, query, *parameters, role="ledger_operator", counter=ROWS_READ):
    """By a query of the default tenant, which must give a row."""
    with superuser.transaction():
        act_as(superuser, "default", ["default"])
        superuser.execute(f"set local role {role}")
        [[before]] = superuser.execute(counter)
        assert superuser.execute(query, parameters).rowcount
        return superuser.execute(counter).fetchone()[0] - before
