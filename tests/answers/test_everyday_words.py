"""Answers with no model, and with the embedder that users get."""

from pathlib import Path

import pytest

from ledger import Ledger
from tests.support.common import work

SALTMARSH = Path(__file__).parents[2] / "examples" / "saltmarsh"


@pytest.mark.long
def test_a_title_does_not_make_a_sentence_an_answer_nor_a_likeness_a_name(cluster, database):
    with Ledger.connect(cluster.url(database)) as db:
        repo = db.repository("default", ["default"])
        for quarter in ("q1", "q2"):
            repo.load(SALTMARSH / quarter)
        repo.add_document(
            "quay",
            "Work began in May. Nils Aker has run it since June. It has 40 staff.",
            source_id="courier",
            title="A new chief at Osprey Quay",
        )
        towns = ("Toronto", "Szczytno", "Torbalı", "Calgary", "Caldas", "Calueque")
        repo.add_entities({"entity_id": f"town:{n}", "name": name} for n, name in enumerate(towns))
        work(db, without=["graph", "communities"])
        assert [repo.find_entities(typed)[0].name for typed in ("Torotno", "Calgery")] == ["Toronto", "Calgary"]
        assert (
            repo.ask("Who is the boss of Saltmarsh?").text == "Saltmarsh Energy led by Ada Okafor from 2024-03-01. [1]"
        )
        assert "Per Lindqvist" in repo.ask("Who was CEO of Saltmarsh before Ada Okafor?").sentences[0].text
        assert repo.search("Who leads Saltmrash?").corrected == "Who leads Saltmarsh?"
        assert "Ada Okafor" in repo.ask("Who leads Saltmrash?").text
        assert "Nils Aker" in repo.ask("Who is the boss of Osprey Quay?").text
        assert "Marta Reyes" in repo.ask("Who is the CEO of Corvid Turbines Ltd?").text
        for question in ("Who leads Pelican Turbines?", "Who founded Saltmarsh?", "Where was Ada Okafor born?"):
            assert repo.ask(question).status == "no evidence"
        repo.add_document("note", "Ada Okafor is a Catholic.", source_id="courier")
        work(db, without=["graph", "communities"])
        assert "Catholic" in repo.ask("What is Ada Okafor's religion?").text
