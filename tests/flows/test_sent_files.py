"""A file that is sent again replaces its rows."""

import json
from base64 import b64encode

import pytest

from tests.support.scripted_model import NOTHING, approve, reader

pytestmark = pytest.mark.core


@pytest.fixture
def send(model, db):
    model.script.update(extract=reader, glean=NOTHING, check=approve)
    flow = db.flows.start("standard-rag", "one", tenant="default", scopes=["default"])

    def run(name, content, **stated):
        flow.send("document-load", [{"name": name, "base64": b64encode(content.encode()).decode(), **stated}])
        failures = db.work().failures
        return sorted(fact.value for fact in db.repository("default", ["default"]).facts()), len(failures)

    return run


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    ("header", "row"), [("text", "Acme makes {0}."), ("document_id,text,date", "{0},Acme makes {0}.,2020-01-01")]
)
def test_rows_go_and_return_with_their_file(send, header, row):
    def table(*things):
        return "\n".join([header, *map(row.format, things)]) + "\n"

    assert send("in/t.csv", table("anvils", "nails")) == (["anvils", "nails"], 0)
    assert send("in/t.csv.csv", table("wire")) == (["anvils", "nails", "wire"], 0)
    assert send("in/t.csv", table("nails", "rope")) == (["nails", "rope", "wire"], 0)
    assert send("in/t.csv", table("anvils")) == (["anvils", "wire"], 0)
    assert send("in/t.csv", table()) == (["wire"], 0)


def test_a_file_with_a_bad_row_or_from_another_source_takes_nothing_away(send):
    send("t.csv", "text,date\nAcme makes anvils.,2020-01-01\n")
    assert send("t.csv", "text\nAcme makes wire.\n", source_id="other") == (["anvils", "wire"], 0)
    facts, failures = send("t.csv", "text,date\nAcme makes nails.,2020-01-01\nAcme makes anvils.,soon\n")
    assert (facts, failures) == (["anvils", "nails", "wire"], 1)


def test_a_files_metadata_joins_each_messages(send, db):
    send("chat.json", json.dumps([{"role": "user", "content": "Hello"}]), metadata={"team": "red", "speaker": "x"})
    [metadata] = (row["metadata"] for row in db.sql("select metadata from ledger.documents"))
    assert (metadata["team"], metadata["speaker"], metadata["turn_no"]) == ("red", "User", 1)
