"""What is in a report's file, and what is not. test_report_in_browser.py opens one."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import psycopg
import pytest
import sqlalchemy

from ledger import ALL_SCOPES, InvalidInput, Ledger, NotFound, NotSettled, progress
from ledger.jobs.workers import FACT_WORKERS
from ledger.report import contents
from tests.support.common import ACME, HQ, WordEmbedder, link, one_at_a_time, say, utc, work
from tests.support.saltmarsh import TENANT, saltmarsh

MARKER = "qqmarker"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def written(path):
    def write(repo, **asked):
        repo.report(path, **asked)
        return data_in(path)

    return write


@pytest.fixture
def limit(monkeypatch):
    return lambda **limits: monkeypatch.setattr(contents, "LIMITS", replace(contents.LIMITS, **limits))


@pytest.fixture(scope="module")
def analyst(cluster):
    _, url = saltmarsh(cluster)
    with Ledger.connect(url, WordEmbedder()) as db:
        yield db.repository(TENANT, ["default"])


def data_in(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def statuses(report):
    return {each.get("object_id") or each["value"]: each["status"] for each in report["values"]}


def decide(db):
    work(db, only=["validate", "promote"])


def moment(milliseconds):
    return utc(1970, 1, 1) + timedelta(milliseconds=milliseconds)


@pytest.mark.parametrize("asked", [{}, {"valid_at": "2021"}, {"valid_at": "2024-07-01", "min_weight": 0.75}])
def test_an_analysts_report_has_the_facts_that_the_rules_give(analyst, written, asked):
    report = written(analyst, **asked)
    current = [each for each in report["values"] if each["status"] == "current"]
    facts = analyst.facts(**{**asked, "valid_at": moment(report["valid_at"])})
    assert len(facts) > 10
    assert {
        tuple(claim["claim_id"] for claim in each["claims"] if claim["status"] == "live"): each["score"]
        for each in current
    } == {tuple(fact.claim_ids): pytest.approx(fact.score, abs=2e-9) for fact in facts}


def test_a_curve_is_the_score_at_each_of_its_times(analyst, written):
    report = written(analyst, entity="person:lindqvist", valid_at="2024-07-01")
    assert statuses(report) == {"person:okafor": "current", "person:lindqvist": "overtaken"}
    curves = {each["object_id"]: dict(each["curve"]) for each in report["values"]}
    assert len(set(curves["person:lindqvist"].values())) > 15
    for sampled in curves["person:okafor"]:
        [why] = analyst.why("org:saltmarsh", "LED_BY", valid_at=moment(sampled))
        assert {each.object_id: each.score or 0 for each in [why, *why.rivals]} == pytest.approx(
            {leader: curve[sampled] for leader, curve in curves.items()}, abs=2e-9
        )


def test_a_document_comes_with_its_rivals_and_its_earlier_text(analyst, written):
    report = written(analyst, document="port-guide", whole_texts=True)
    assert statuses(report)["site:dry-dock"] == "outdated"
    assert [(each["is_current"], "Dry Dock" in each["pieces"][0][1]) for each in report["texts"]] == [
        (True, False),
        (False, True),
    ]
    assert statuses(written(analyst, document="courier-move")).items() >= {"450": "conflict", "420": "current"}.items()


def test_the_current_text_comes_first_even_if_it_is_the_oldest(repo, written):
    claim = {"subject_id": ACME, "predicate": HQ, "source_document_id": "page", "extractor_version": "test"}
    for year, text in enumerate(["Oslo", "Bern", "Oslo"], start=2020):
        repo.add_document("page", text, source_id="registry", published_at=year)
        repo.append([{**claim, "value": text, "quote": text}])
    assert [each["pieces"] for each in written(repo, document="page")["texts"]] == [[[0, "Oslo"]], [[0, "Bern"]]]


def test_hidden_claims_change_nothing(db, repo, written, path):
    one_at_a_time(repo, half_life_days=100)
    say(repo, ACME, HQ, "oslo", valid_from="2020", document="open")
    link(repo, [("a", "b"), ("b", "c"), ("c", ACME)])
    work(db, only=[*FACT_WORKERS, "communities"])
    focuses = [{}, {"entity": ACME}, {"entity": "a"}, {"document": "open"}]

    def reports():
        return [{**written(repo, valid_at="2025", **each), "known_at": None} for each in focuses]

    before = reports()
    assert before[0]["communities"]
    for tenant, scope in (("default", "secret"), ("other", "default")):
        theirs = db.repository(tenant, [scope, "default"])
        say(theirs, ACME, HQ, MARKER, valid_from="2021", scopes=[scope], source=MARKER)
        say(theirs, ACME, HQ, "a", valid_from="2022", scopes=[scope])
        theirs.add_entities([{"entity_id": ACME, "name": MARKER, "policy_scope": [scope]}])
    on_an_open_text = {"source_document_id": "open", "quote": "oslo", "extractor_version": MARKER}
    everything = db.repository("default", ALL_SCOPES)
    everything.append(
        [{"subject_id": "a", "predicate": MARKER, "value": 1, "policy_scope": "secret", **on_an_open_text}]
    )
    work(db, only=[*FACT_WORKERS, "communities"])
    assert reports() == before
    assert written(everything)["claims"] == before[0]["claims"] + 3
    assert MARKER in path.read_text(encoding="utf-8")


def test_row_level_security_is_not_all_that_keeps_a_scope_out(cluster, database, db, path):
    everything = db.repository("default", ALL_SCOPES)
    say(everything, ACME, HQ, "oslo")
    say(everything, ACME, HQ, MARKER, scopes=["secret"], document="memo")
    everything.add_entities([{"entity_id": ACME, "name": MARKER, "policy_scope": ["secret"]}])
    with Ledger.connect(cluster.url(database, "postgres"), WordEmbedder()) as unguarded:
        repo = unguarded.repository("default", ["default"])
        repo.report(path)
        assert MARKER not in path.read_text(encoding="utf-8")
        for hidden in ({"entity": MARKER}, {"document": "memo"}):
            with pytest.raises(NotFound, match="within your scopes"):
                repo.report(path, **hidden)


def test_nothing_withdrawn_is_in_the_file_even_before_the_workers_run(db, repo, written, path):
    one_at_a_time(repo, half_life_days=100)
    say(repo, ACME, HQ, "oslo", valid_from="2020")
    targets = {kind: f"{MARKER}-{kind}" for kind in ("claim", "document", "source", "extractor", "erased")}
    say(repo, ACME, HQ, f"{MARKER}-1", valid_from="2021", claim_id=targets["claim"])
    say(repo, ACME, "OWNS", f"{MARKER}-2", document=targets["document"])
    say(repo, ACME, "OWNS", f"{MARKER}-3", source=targets["source"])
    say(repo, ACME, "OWNS", f"{MARKER}-4", extractor_version=targets["extractor"])
    say(repo, ACME, "OWNS", f"{MARKER}-5", document=targets["erased"])
    repo.add_entities([{"entity_id": ACME, "name": MARKER, "source_document_id": targets["document"]}])
    work(db, only=[*FACT_WORKERS, "communities"])
    earlier = repo.settle()
    assert len(written(repo)["values"]) == 6

    repo.erase(document=targets.pop("erased"))
    for kind, target in targets.items():
        repo.retract(**{kind: target}, reason=MARKER)
    for focus in ({}, {"entity": ACME}):
        assert statuses(written(repo, **focus)) == {"oslo": "current"}
        assert MARKER not in path.read_text(encoding="utf-8")
    for gone in ({"entity": f"{MARKER}-1"}, {"document": targets["document"]}):
        with pytest.raises(NotFound, match="or it is withdrawn"):
            repo.report(path, **gone)

    past = written(repo, known_at=earlier)
    assert set(statuses(past)) == {"oslo", *(f"{MARKER}-{n}" for n in range(1, 5))}
    assert "since been retracted" in past["notes"][0]


def test_an_earlier_known_at_has_nothing_later(db, repo, written, path):
    say(repo, ACME, HQ, "oslo", document="filing")
    decide(db)
    earlier = repo.settle()
    repo.add_document("filing", MARKER, source_id="registry", title=MARKER)
    repo.add_entities([{"entity_id": ACME, "name": MARKER}])
    say(repo, ACME, HQ, MARKER, document="later")
    assert statuses(written(repo, document="filing", known_at=earlier)) == {"oslo": "current"}
    assert MARKER not in path.read_text(encoding="utf-8")
    with pytest.raises(NotFound, match="at that known_at"):
        repo.report(path, document="later", known_at=earlier)
    with pytest.raises(NotSettled):
        repo.report(path, known_at="2999")


def test_it_is_one_snapshot_and_shows_progress(cluster, database, db, repo, superuser, path, capsys, monkeypatch):
    """The report is held up after it has read the claims, and before it reads the names."""
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    say(repo, ACME, HQ, "oslo", document="filing")
    repo.add_entities([{"entity_id": ACME, "name": "Acme", "source_document_id": "filing"}])
    work(db, only=[*FACT_WORKERS, "communities"])
    waiting = "select from pg_locks where not granted and relation = 'ledger_data.community_members'::regclass"
    with ThreadPoolExecutor(1) as pool, psycopg.connect(cluster.url(database, "postgres")) as holder:
        holder.execute("lock table ledger_data.community_members")
        writing = pool.submit(repo.report, path, progress=progress.Progress())
        deadline = time.monotonic() + 60
        while not (superuser.execute(waiting).rowcount and "Applying the fact rules" in capsys.readouterr().err):
            assert not writing.done(), writing.result()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        repo.retract(document="filing", reason="wrong")
    writing.result()
    report = data_in(path)
    assert (statuses(report), report["entities"][0]["name"]) == ({"oslo": "current"}, "Acme")


def test_it_sees_a_joined_transaction(db, written):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(db.url))
    with engine.connect() as connection:
        joined = db.repository("default", ["default"], connection=connection)
        say(joined, ACME, HQ, "oslo")
        assert statuses(written(joined)) == {"oslo": "candidate"}
    engine.dispose()


def test_merged_ids_are_one_entity(db, repo, written):
    say(repo, "org:acme-ltd", "OWNS", "mill")
    say(repo, "bank", "OWNS", ACME)
    repo.merge("org:acme-ltd", ACME)
    report = written(repo, entity="org:acme-ltd")
    assert (report["entity_id"], set(statuses(report))) == (ACME, {"mill", ACME})


def test_it_needs_neither_communities_nor_an_audience(db, repo, written):
    link(repo, [("a", "b")])
    assert (written(repo)["communities"], written(repo)["notes"]) == ([], [])
    work(db, only=[*FACT_WORKERS, "communities"])
    assert written(repo)["communities"] == [{"parent": None, "members": ["a", "b"]}]
    for scope in ("other", "hidden"):
        db.repository("default", [scope]).add_document(scope, "Nothing.", source_id="registry")
    work(db, only=FACT_WORKERS)
    report = written(db.repository("default", ["default", "other"]))
    assert (statuses(report), report["communities"]) == ({"b": "current"}, [])
    assert "add-audience" in report["notes"][0]


def test_it_needs_no_age(cluster, database, superuser, written):
    superuser.execute("drop extension age cascade")
    with Ledger.connect(cluster.url(database), WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        link(repo, [("a", "b")])
        work(db, only=[*FACT_WORKERS, "communities"])
        assert written(repo)["communities"] == [{"parent": None, "members": ["a", "b"]}]


def test_limits_are_noted_and_change_no_score(db, repo, written, limit):
    one_at_a_time(repo, half_life_days=100)
    for n in range(5):
        say(repo, ACME, HQ, "oslo", valid_from="2020", source=f"source-{n}")
    say(repo, ACME, HQ, "bern", valid_from="2020")
    link(repo, [(f"from-{n}", "to") for n in range(10)])
    decide(db)
    whole = written(repo, valid_at="2021", whole_texts=True)
    assert whole["notes"] == []

    limit(claims=6, claims_per_fact=3, curve_samples=1)
    report = written(repo, valid_at="2021", whole_texts=True)
    assert [note.split(". ")[0] for note in report["notes"]] == [
        "Left out: 10 of 16 claims",
        "Left out: the decay curves of 2 of 2 values",
    ]
    *_, oslo, bern = report["values"]
    assert (len(oslo["claims"]), oslo["claims_left_out"], bern["status"]) == (2, 3, "conflict")
    assert oslo["score"] == whole["values"][-2]["score"] == pytest.approx(1 - 0.2**5)


def test_the_documents_own_text_is_the_last_to_be_cut(db, repo, written, limit):
    claim = {"subject_id": ACME, "predicate": HQ, "object_id": "oslo", "quote": "Oslo", "extractor_version": "test"}
    for name in ("a", "b"):
        repo.add_document(name, f"{'😀' * 50}Oslo{name * 50}", source_id="registry")
        repo.append([{**claim, "source_document_id": name}])
    limit(characters=150, quote_margin=2)
    report = written(repo, document="b", whole_texts=True)
    assert [each["pieces"] for each in report["texts"]] == [[[48, "😀😀Osloaa"]], [[0, f"{'😀' * 50}Oslo{'b' * 50}"]]]
    assert report["notes"] == ["Left out: all but the passages around the quotes, in 1 of the texts."]


def test_the_command(cli, repo, tmp_path, path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "holds no documents" in cli("report", code=1).stderr
    say(repo, ACME, HQ, "oslo", document="filing")
    cli("report")
    path.chmod(0o600)
    result = cli("report", "--entity", ACME, "--scope", "default", "--json")
    assert result.rows == [{"path": "report.html"}]
    assert (data_in(path)["entity_id"], path.stat().st_mode & 0o777) == (ACME, 0o600)

    (tmp_path / "mine.html").write_text("<p>Mine")
    (tmp_path / "folder.html").mkdir()
    before = {each: each.is_file() and each.read_bytes() for each in tmp_path.iterdir()}
    for arguments, code, words in [
        (["mine.html"], 1, "is not a report"),
        (["folder.html"], 1, "is not a report"),
        (["nowhere/report.html"], 1, "No such file or directory"),
        ([ACME], 2, "--entity"),
        (["--entity", "typo"], 1, "no entity 'typo'"),
        (["--document", "typo"], 1, "no document 'typo'"),
        (["--entity", ACME, "--document", "filing"], 1, "not both"),
        (["--entity", " "], 1, "entity: it is blank"),
    ]:
        assert words in cli("report", *arguments, code=code).stderr
    assert {each: each.is_file() and each.read_bytes() for each in tmp_path.iterdir()} == before
    with pytest.raises(InvalidInput, match="NUL"):
        repo.report(path, document="\0")


def test_it_imports_nothing_under_the_gpl(db, repo, path):
    link(repo, [("a", "b")])
    code = (
        "import sys, ledger; assert 'jinja2' not in sys.modules;"
        f"ledger.Ledger.connect({db.url!r}).repository('default', ['default']).report({str(path)!r});"
        "print(sorted({'igraph', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "['jinja2']\n"
