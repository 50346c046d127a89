"""`cluster_members` is a cache. Wherever it serves a reader, it agrees with a replay of their merges."""

from contextlib import suppress
from itertools import combinations
from random import Random

import pytest

from ledger import ALL_SCOPES, InvalidInput

SCOPES, IDS = ["a", "b", "c"], list("pqrstuv")
AUDIENCES = [list(each) for size in (1, 2, 3) for each in combinations(SCOPES, size)]
COMPARED = """
    with replayed as (
        select coalesce(jsonb_object_agg(entity_id, canonical_id), '{}') as roots, r
        from ledger_data.reading_for('default', %(scopes)s, null, %(known_at)s) r
        left join ledger_data.replay_merges(r, r.scopes, %(ids)s) on true where entity_id is not null group by r
    )
    select c.id = coalesce(roots ->> given, given),
        array(select id from ledger_data.members(r, c.id) order by 1)
            = array(select id from unnest(%(ids)s::text[]) id where coalesce(roots ->> id, id) = c.id order by 1)
    from replayed, unnest(%(ids)s::text[]) given, ledger_data.canonical(r, given) c
"""


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_for_every_audience_at_every_ledger_time(db, superuser, seed):
    rng, everyone = Random(seed), db.repository("default", ALL_SCOPES)
    everyone.add_entities({"entity_id": each, "policy_scope": [scope]} for each in IDS for scope in SCOPES)
    superuser.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
    times, answers = [None], []
    for _ in range(14):
        scopes = rng.choice(AUDIENCES[:4])
        with suppress(InvalidInput):
            if rng.random() < 0.8:
                db.repository("default", scopes).merge(*rng.sample(IDS, 2), policy_scope=scopes)
            else:
                db.repository("default", scopes).unmerge(rng.choice(IDS))
        times.append(everyone.settle())
        for audience in AUDIENCES:
            for known_at in (None, rng.choice(times)):
                answers += superuser.execute(COMPARED, {"scopes": audience, "known_at": known_at, "ids": IDS})
    assert len(answers) > 500
    assert set(answers) == {(True, True)}
