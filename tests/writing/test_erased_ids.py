"""After an erasure, no id that was made from the text is left to test a guess against."""

import hashlib
import json
import re

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound
from tests.support.common import ACME, dump, say, work
from tests.support.files import save_parquet

pytestmark = pytest.mark.citus

PIN = "My PIN is 4821"


def ingest(repo, path, *texts, times=(), **options):
    """Returns the counts of documents created, present and refused, and the last reason."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stamps = [{"timestamp": each} for each in times] or [{}] * len(texts)
    messages = [{"speaker": "Ann", "text": text} | stamp for text, stamp in zip(texts, stamps, strict=True)]
    path.write_text("\n".join(map(json.dumps, messages)))
    report = repo.ingest(path, extract=False, **options)
    return [report.counts[each] for each in ("created", "present", "refused")], report.problems


def texts(db, tenant="default"):
    return sorted(row["text"] for row in db.sql("select text from ledger.revisions", tenant=tenant))


def pin_id(db):
    [row] = db.sql("select document_id from ledger.revisions where strpos(text, '4821') > 0")
    return row["document_id"]


@pytest.mark.parametrize("folder", ["short", "long/" * 60])
def test_a_dump_holds_no_digest_of_an_erased_message(db, repo, cluster, database, tmp_path, folder):
    path = tmp_path / folder / "chat.jsonl"
    ingest(repo, path, "Hello", PIN)
    name = pin_id(db)
    cited = {"source_document_id": name, "quote": PIN, "extractor_version": "1"}
    [claim] = repo.append([{"subject_id": "ann", "predicate": "PIN", "value": "x", **cited}])
    work(db)
    repo.retract(document=name, reason="private")
    repo.reinstate(document=name, reason="not so")
    checkpoint = repo.checkpoint()
    digests = [*re.findall("[0-9a-f]{24}", name), claim.id]
    assert len(digests) == (2 if folder == "short" else 3)

    repo.erase(document=name)
    after = dump(cluster, database)
    assert [each for each in digests if each in after] == []
    assert repo.verify(checkpoint).ok
    assert ingest(repo, path, "Hello", PIN)[0] == [0, 1, 1]


def test_new_messages_wait_for_a_reviewer_if_nothing_tells_them_from_the_erased(cli, db, repo, tmp_path):
    path = tmp_path / "chat.jsonl"
    ingest(repo, path, "Hello", PIN, published_at="2024-01-01")
    repo.erase(document=pin_id(db))
    # A date that is given for the whole file tells nothing about a message.
    counts, problems = ingest(repo, path, "Hello", PIN, "Bye", published_at="2024-02-01")
    assert (counts[2], texts(db)) == (2, ["Ann: Hello"])
    assert problems[0].reason == problems[1].reason
    assert ingest(repo, tmp_path / "other.jsonl", "Hi")[0] == [1, 0, 0]

    cli("reinstate", "--document", re.search("--document '(.*)'", problems[0].reason)[1], "--reason", "taken out")
    assert ingest(repo, path, "Hello", "Bye")[0] == [1, 1, 0]


def test_a_message_of_another_time_is_let_in_here_and_in_a_copy(db, repo, tmp_path):
    path, times = tmp_path / "chat.jsonl", ["2024-04-01T09:00:00Z", "2024-04-01T11:05:00+02:00", "2024-04-02"]
    ingest(repo, path, "Hello", PIN, times=times[:2])
    repo.erase(document=pin_id(db))
    repo.export(tmp_path / "out")
    copy = db.repository("copy", ALL_SCOPES)
    copy.load(tmp_path / "out", as_reviewer=True)
    for each in (repo, copy):
        assert ingest(each, path, "Hello", PIN, "Bye", times=times)[0] == [1, 1, 1]
    assert texts(db) == texts(db, "copy") == ["Ann: Bye", "Ann: Hello"]


def test_a_hidden_erasure_bars_without_showing_its_name(db, repo, tmp_path):
    path, hr = tmp_path / "chat.jsonl", db.repository("default", ["hr"])
    ingest(hr, path, PIN)
    hr.erase(document=pin_id(db))
    counts, [problem] = ingest(db.repository("default", ["default"]), path, PIN)
    assert (counts, "erased" in problem.reason) == ([0, 0, 1], False)


def test_an_id_that_an_earlier_erasure_kept_can_be_erased(db, repo, superuser, cluster, database, tmp_path):
    ingest(repo, tmp_path / "chat.jsonl", PIN)
    name = pin_id(db)
    # The audit record as 0.1.0 wrote it.
    with superuser.transaction():
        superuser.execute("select ledger_data.act_as('default', '*', null, null)")
        superuser.execute(
            """
            select ledger_data.destroy(
                ledger_data.open_entry('default', 'ann'), '{default}', 'document', %(id)s, 'asked', nos,
                ledger_data.number_set(nos)
            ) from ledger_data.records_from('default', %(id)s, '{}', '{}') nos
            """,
            {"id": name},
        )
    with pytest.raises(NotFound):
        db.repository("default", ["other"]).erase(document=name)
    assert repo.erase(document=name) == 1
    assert name[-24:] not in dump(cluster, database)
    assert repo.verify().ok
    assert ingest(repo, tmp_path / "chat.jsonl", PIN)[0] == [0, 0, 1]


def test_graphrags_ids_are_digests_too(db, repo, cluster, database, tmp_path):
    ids = {text: hashlib.sha512(text.encode()).hexdigest() for text in (PIN, "Hello")}
    save_parquet(tmp_path / "documents.parquet", [{"id": id, "text": text} for text, id in ids.items()])
    save_parquet(tmp_path / "text_units.parquet", [{"id": id, "text": t, "document_id": id} for t, id in ids.items()])
    repo.load(tmp_path)
    repo.erase(document=ids[PIN])
    assert ids[PIN] not in dump(cluster, database)
    assert (repo.load(tmp_path).refused, texts(db)) == (1, ["Hello"])


def test_a_retraction_that_came_without_its_claim_goes_with_the_document(db, repo, tmp_path):
    repo.retract(claim=say(repo, ACME, "PIN", value=4821, document="memo"), reason="private")
    repo.export(tmp_path / "out")
    copy = db.repository("copy", ALL_SCOPES)
    copy.load(tmp_path / "out", as_reviewer=True)
    assert db.sql("select kind from ledger.withdrawals", tenant="copy") == [{"kind": "claim"}]
    copy.erase(document="memo")
    assert db.sql("select target from ledger.withdrawals", tenant="copy") == [{"target": "memo"}]
    assert copy.verify().ok
    with pytest.raises(InvalidInput, match="is erased"):
        copy.add_document("memo", "Again.", source_id="registry")


def test_no_version_keeps_the_digest_of_an_id_that_it_was_merged_into(db, repo, cluster, database):
    say(repo, "witness", "LIVES_IN", "oslo", valid_to="2001", document="kept")
    say(repo, "person:ann", "PIN", value=4821, document="memo")
    repo.merge("witness", into="person:ann", reason="the same")
    work(db)
    [version] = repo.history("person:ann", "LIVES_IN")
    assert version.version_id in dump(cluster, database)
    repo.erase(document="memo")
    after = dump(cluster, database)
    assert [each for each in ("person:ann", version.version_id) if each in after] == []
    assert [each.status for each in repo.history("witness", "LIVES_IN")] == [version.status]
    assert repo.verify().ok
