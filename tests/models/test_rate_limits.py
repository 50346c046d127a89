"""A server that wants a pause, or money."""

import pytest

from ledger import Ledger, Unavailable
from ledger.jobs import rate_limits
from ledger.models.chat import Chat, Request
from ledger.models.endpoint import Endpoint
from ledger.settings import Settings
from tests.support.common import say, values, work
from tests.support.scripted_model import NOTHING, Raw, approve, reader

AN_HOUR = Raw("slow down", 429, headers={"Retry-After": "3600"})
NO_CREDIT = Raw(status=429, body={"error": {"message": "Check your plan.", "code": "insufficient_quota"}}, headers={})


@pytest.fixture
def model(model):
    model.script.update(extract=reader, glean=NOTHING, check=approve)
    return model


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes.txt").write_text("Acme makes anvils.")
    return tmp_path / "notes.txt"


def jobs(superuser):
    query = "select attempts, round(extract(epoch from run_after - now()) / 60) from ledger_data.jobs"
    return superuser.execute(query).fetchall()


@pytest.mark.citus
def test_an_hour_postpones_the_job_for_every_run_and_costs_no_attempt(model, db, repo, superuser, notes):
    model.script["extract"] = AN_HOUR
    repo.ingest(notes)
    for _ in range(2):
        [skipped] = work(db).skipped
        assert "rate-limited. Run `ledger work` in 60 minutes" in skipped
    assert (len(model.requests), jobs(superuser), db.status().healthy) == (1, [(0, 60)], True)
    model.script["extract"] = reader
    assert db.retry() == 1
    work(db)
    assert values(repo.facts()) == ["anvils"]


def test_other_jobs_do_not_ask_meanwhile(model, db, repo, tmp_path):
    model.script["extract"] = AN_HOUR
    for n in range(20):
        (tmp_path / f"{n}.txt").write_text(f"Firm{n} makes item{n}.")
    repo.ingest(tmp_path)
    assert "20 job(s) wait" in work(db).skipped[0]
    assert len(model.requests) <= Settings().model_concurrency


def test_short_pauses_are_waited_for_aloud_however_many(model, db, repo, notes, caplog, monkeypatch):
    monkeypatch.setattr(rate_limits, "LONGEST_GUESS", 0.01)
    replies = [Raw("slow down", 429)] * 30
    model.script["extract"] = lambda body: replies.pop() if replies else reader(body)
    repo.ingest(notes)
    assert work(db).skipped == []
    assert values(repo.facts()) == ["anvils"]
    assert "endpoint is rate-limited" in caplog.text


def test_a_limit_that_never_lifts_ends_the_run(model, db, repo, notes, superuser, monkeypatch):
    monkeypatch.setattr(rate_limits, "SECONDS_TO_WAIT", 0.5)
    model.script["extract"] = Raw("slow down", 429)
    repo.ingest(notes)
    assert "rate-limited" in work(db).skipped[0]
    assert jobs(superuser) == [(0, 0)]


def test_no_credit_is_said_plainly_and_the_next_run_goes_on(model, db, repo, notes, superuser):
    model.script["extract"] = NO_CREDIT
    repo.ingest(notes)
    assert "out of credit or quota. Waiting will not help" in db.work().failures[0]
    assert "insufficient_quota" in db.status().problems[0]
    assert (len(model.requests), jobs(superuser)) == (1, [(0, 0)])
    model.script["extract"] = reader
    work(db)
    assert values(repo.facts()) == ["anvils"]


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (AN_HOUR, 3600),
        (Raw("busy", 503, headers={"Retry-After": "90"}), 90),
        (Raw(status=429, body=[{"error": {"details": [{"retryDelay": "17s"}]}}], headers={}), 17),
        (Raw("Please retry after 6 seconds.", 429, headers={"Retry-After": "soon"}), 6),
        (Raw("slow down", 429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), 24 * 3600),
        (Raw(body={"error": {"code": 429, "message": "upstream"}}), None),
    ],
)
def test_the_pause_is_read_wherever_it_is_given(model, reply, seconds):
    model.script["complete"] = reply
    with pytest.raises(Unavailable, match="rate-limited") as raised:
        Endpoint("model", model.url, None).post("chat/completions", {}, 10, retries=2)
    assert (raised.value.seconds, len(model.requests)) == (seconds, 1)


def test_a_caller_with_no_job_is_not_kept_for_an_hour(model):
    model.script["ask"] = AN_HOUR
    with pytest.raises(Unavailable, match="a pause of 3,600 s"):
        Chat(Settings()).ask(None, Request("ask", [{"role": "user", "content": "?"}], {"type": "object"}, 9), dict)


def test_vectors_from_before_a_limit_are_not_bought_again(model, cluster, database, superuser, monkeypatch):
    monkeypatch.setenv("LEDGER_EMBEDDING_URL", model.url)
    monkeypatch.setenv("LEDGER_EMBEDDING_MODEL", "scripted")
    bought, allowed = [], 4

    def embed(body):
        if len(body["input"]) > 2:
            return Raw("batch size is invalid", 400)
        if len(bought) >= allowed:
            return AN_HOUR
        bought.extend(body["input"])
        return [[1, len(each)] for each in body["input"]]

    model.script["embed"] = embed
    with Ledger.connect(cluster.url(database)) as db:
        repo = db.repository("default", ["default"])
        for n in range(8):
            say(repo, f"org:{n}", "SELLS", value="wood")
        assert all("rate-limited" in each for each in work(db).skipped)
        assert set(jobs(superuser)) == {(0, 60)}
        assert "rate-limited" in repo.search("wood").note
        allowed = 100
        db.retry()
        work(db)
        assert db.queues() == []
    assert len(bought) == len(set(bought)) > 8
