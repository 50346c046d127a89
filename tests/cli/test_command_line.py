"""The command as a user meets it."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from ledger import ALL_SCOPES
from ledger.embedded import EmbeddedServer
from ledger.settings import Settings
from tests.support.common import ACME, HQ, ROOT, say, states, work


@pytest.mark.long
def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in ("pyproject.toml", "README.md", "ledger", "workers", "sql", "migrations", "examples"):
        subprocess.run(["cp", "-r", ROOT / name, source], check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source], check=True)
    # Without `site`, the editable install is out of reach, and only its dependencies are put back.
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(site), *libraries]),
        "LEDGER_HOME": str(tmp_path / "home"),
    }

    def ledger(*arguments):
        command = [sys.executable, "-S", site / "bin" / "ledger", *arguments]
        result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    try:
        with ThreadPoolExecutor() as pool:
            assert all("Healthy" in each for each in pool.map(ledger, ["status"] * 2))
        before_heading = re.compile(r"\n\n(?=.*\n\$ )")
        sections = before_heading.split(ledger("demo").strip())
        assert len(before_heading.split(ledger("demo").strip())) == len(sections)
        psql = [EmbeddedServer(Settings()).program("psql"), ledger("url", "--tenant", "demo").strip(), "-Atc"]
        query = "select count(*), current_setting('is_superuser') from ledger.facts"
        assert subprocess.run([*psql, query], capture_output=True, text=True).stdout == "5|off\n"
    finally:
        assert "has stopped" in ledger("stop")
    shown = [
        "city:bergen",
        "city:lisbon",
        "city:valletta",
        "expired",
        "",
        "org:skerry",
        "city:lisbon",
        "ines-varga",
        "1 June 2023",
    ]
    for section, expected in zip(sections, shown, strict=False):
        assert expected in section
    assert "skerry" not in sections[4]


def test_review(cli, db, repo):
    cli("set-weight", "forum", "0.2")
    one, two = (say(repo, ACME, HQ, city, source="forum") for city in ("oslo", "bern"))
    work(db)
    assert [row["claim_id"] for row in cli("review", "--json").rows] == [one, two]
    assert "that matches --subject and --source." in cli("review", "--subject", "acne", "--source", "forum").stderr
    cli("review", "reject", two, code=2)
    cli("review", "reject", two, "--reason", "gossip")
    cli("review", "accept", one, "--actor", "auditor")
    assert states(db) == {one: "accepted", two: "rejected"}
    assert "accepted by review (auditor)" in cli("why", ACME).stdout
    assert "Nothing to review" in cli("review", "list").stderr


def test_each_read_prints_a_table_and_json(cli, db, repo):
    say(repo, ACME, HQ, "oslo")
    assert "workers have not caught up" in cli("facts").stderr
    work(db)
    for command in (
        ["facts", "--predicate", HQ],
        ["why", ACME, HQ],
        ["history", "--subject", ACME],
        ["neighbours", ACME],
        ["changes", "2020"],
        ["feed"],
        ["sql", "select * from ledger.lineage where quote like '%oslo%'"],
        ["cypher", "MATCH (:Entity {id: $id})-[]->(n) RETURN n.id", "--param", f"id={ACME}"],
    ):
        result = cli(*command)
        assert ("oslo" in result.stdout, result.stderr) == (True, ""), command
        assert "oslo" in repr(cli(*command, "--json").rows)


def test_users_text_cannot_steer_the_terminal(cli, db, repo):
    text = "\x1b]0;title\x07\x9b2J\u202e\nforged line"
    say(repo, text, HQ, text)
    work(db)
    for command in (["facts"], ["why", text], ["facts", "--json"]):
        assert all(line.isprintable() and not line.startswith("forged") for line in cli(*command).stdout.split("\n"))
    assert cli("facts", "--json").rows[0]["subject_id"] == text


def test_mistakes_get_one_line_and_no_traceback(cli, monkeypatch, tmp_path):
    for command, words in [
        (["facts", "--valid-at", "yesterday"], "valid_at: 'yesterday' is not an ISO date"),
        (["facts", "--known-at", "2999"], "in the future"),
        (["facts", "--scope", "a,b"], "not the name of one scope"),
        (["facts", "--tenant", ""], "tenant: it is blank"),
        (["set-weight", "news", "-1"], "weight: it must be greater than or equal to 0"),
        (["search", "x", "--limit", "0"], "limit: "),
        (["verify", "--tenant", "typo"], "holds nothing"),
        (["work", "--only", "extrude"], "no worker 'extrude'"),
        (["sql", "select * from ledger.nothing"], "does not exist"),
        (["sql", "delete from ledger_data.claims"], "lacks a role"),
    ]:
        [line] = cli(*command, code=1).stderr.splitlines()
        assert words in line
    monkeypatch.setenv("LEDGER_URL", f"postgresql://user:hunter2@/none?host={tmp_path}")
    assert "not available" in cli("facts", code=1).stderr
    monkeypatch.setenv("LEDGER_URL", "mysql:/user:hunter2@host")
    assert "hunter2" not in cli("facts", code=1).stderr


def test_url_carries_any_tenant_and_scopes(cli, db):
    tenant, scope = "a b\\c&d=é", 'x "y" \\ {z}'
    say(db.repository(tenant, ALL_SCOPES), ACME, HQ, "oslo", scopes=[scope])
    with psycopg.connect(cli("url", "--tenant", tenant, "--scope", scope).stdout.strip()) as connection:
        assert connection.execute("select tenant_id, policy_scope from ledger.claims").fetchall() == [(tenant, [scope])]


def test_status_shows_counts_and_lag(cli, db, repo, superuser):
    say(repo, ACME, HQ, "oslo")
    [row] = cli("status", "--json").rows
    assert (row["counts"]["candidate"], row["counts"]["facts"], row["queues"][-1]["queue"]) == (1, 0, "validate")
    superuser.execute("update ledger_data.jobs set created_at = now() - interval '1 hour'")
    assert "3,600 s behind" in cli("status", code=1).stdout
    work(db)
    assert "1 accepted, 1 facts" in cli("status").stdout


def test_rebuild_and_add_audience(cli, db):
    say(db.repository("t", ALL_SCOPES), ACME, HQ, "oslo")
    work(db)
    cli("add-audience", "--tenant", "t", "--scope", "default", "--scope", "deals")
    assert cli("rebuild", "--all-tenants", "--json").rows[0]["records"]["embed_passages"] == 1
    query = "MATCH (n:Entity) RETURN count(n) AS n"
    assert cli("cypher", query, "--tenant", "t", "--scope", "deals", "--scope", "default", "--json").rows == [{"n": 2}]
