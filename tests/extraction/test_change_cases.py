"""The shared files on change and on dates, from file to facts."""

import re

import pytest

from tests.support.common import DATA, utc, work
from tests.support.scripted_model import NOTHING, approve, last_message, relation

FILES = DATA.parent / "cases" / "files"
pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason="the shared cases are not beside the checkout")


def posts(body):
    quote, person, former, company = re.search(
        r"((\w+ \w+)(?: is|,) the (former )?chief executive of (\w+ \w+))", last_message(body)
    ).groups()
    said = {"object_type": "person", "cardinality": "one", "stance": "denied" if former else "holds"}
    return {**NOTHING, "relations": [relation(quote, company, "HAS_CEO", person, **said)]}


def reigns(body):
    found = re.findall(r"((\w[\w ]+?) ruled (\w+) from (.+?) to (.+?))\.", last_message(body))
    return {
        **NOTHING,
        "relations": [
            relation(quote, ruler, "RULED", land, stance="holds", valid_from=first, valid_to=last)
            for quote, ruler, land, first, last in found
        ],
    }


@pytest.mark.long_but_first
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("sources", [("files", "files"), ("press", "registry")])
def test_a_former_chief_executive(model, db, repo, order, sources):
    model.script.update(extract=posts, glean=NOTHING, check=approve)
    for year, source in zip((2021, 2024)[::order], sources, strict=True):
        repo.ingest(FILES / f"former-{year}.md", source_id=source)
        work(db)
    assert repo.facts() == repo.facts(valid_at="2024-05-01") == []
    [fact] = repo.facts(valid_at="2024-04-30")
    assert not fact.is_contested


def test_ancient_dates(model, db, repo):
    model.script.update(extract=reigns, glean=NOTHING, check=approve)
    repo.ingest(FILES / "ancient-dates.txt")
    work(db)
    rows = db.sql(
        "select valid_from, valid_to, qualifiers from ledger.claims where state = 'accepted' order by span_start"
    )
    assert [tuple(row.values()) for row in rows] == [
        (None, None, {"valid_from_text": "559 BC", "valid_to_text": "530 BC", "ended_bc": True}),
        (None, utc(15, 1, 1), {"valid_from_text": "27 BC"}),
        (utc(768, 1, 1), utc(815, 1, 1), None),
        (utc(1837, 1, 1), utc(1902, 1, 1), None),
    ]
    assert repo.facts() == []
    assert [each.value for each in repo.facts(valid_at="0800")] == ["Francia"]
