"""How often `ask` with no model is wrong to say "no evidence", and wrong not to.

Run `python -m benchmarks.no_evidence DATA`, where DATA holds `redocred`, `2wiki`, `locomo` and `questions`. Each corpus
is asked its own questions, and those of other sets. Tune with `--tuning`, which asks other questions than the default.
"""

import json
import statistics
from pathlib import Path

import click

from benchmarks.facts_first import QUESTIONS
from benchmarks.scratch import scratch_server
from ledger import Ledger

MOST_ASKED, FACT_QUESTIONS = 60, 320
WIKI_QUESTIONS, WIKI_DOCUMENTS = 120, 800


def lines(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def question_sets(data: Path, tuning: bool) -> dict[str, list[str]]:
    def half(path: Path, most: int | None = None) -> list[dict[str, str]]:
        listed = lines(path)[:most]
        return listed[: len(listed) // 2] if tuning else listed[len(listed) // 2 :]

    sets = {
        "redocred": half(QUESTIONS / "facts-tuning.jsonl", FACT_QUESTIONS),
        "2wiki": half(data / "questions" / "2wiki.jsonl", WIKI_QUESTIONS),
        "musique": half(data / "questions" / "musique.jsonl"),
        "locomo": lines(data / "locomo" / ("26" if tuning else "41") / "questions.jsonl"),
        "another chat": lines(data / "locomo" / ("30" if tuning else "42") / "questions.jsonl"),
    }
    return {
        name: [each["question"] for each in listed[:: max(1, len(listed) // MOST_ASKED)][:MOST_ASKED]]
        for name, listed in sets.items()
    }


def load(db: Ledger, data: Path, tuning: bool) -> None:
    db.repository("redocred", ["default"]).load(data / "redocred")
    chat = data / "locomo" / ("26" if tuning else "41") / "chat.jsonl"
    db.repository("locomo", ["default"]).ingest(chat, extract=False)
    questions = lines(data / "questions" / "2wiki.jsonl")[:WIKI_QUESTIONS]
    needed = {document for each in questions for document in each["required_documents"]}
    documents = enumerate(lines(data / "2wiki" / "documents.jsonl"))
    db.repository("2wiki", ["default"]).add_documents(
        each for place, each in documents if place < WIKI_DOCUMENTS or each["document_id"] in needed
    )
    if failures := db.work().failures:
        raise click.ClickException(failures[0])


def report(db: Ledger, sets: dict[str, list[str]]) -> None:
    for corpus in ("redocred", "2wiki", "locomo"):
        repo = db.repository(corpus, ["default"])
        own = [repo.ask(question) for question in sets[corpus]]
        others = [question for name, listed in sets.items() if name != corpus for question in listed[::2]]
        refused = sum(each.status == "no evidence" for each in own)
        answered = sum(repo.ask(question).status != "no evidence" for question in others)
        click.echo(
            f"{corpus}: no evidence for {refused} of its own {len(own)};"
            f" an answer to {answered} of {len(others)} others;"
            f" median {statistics.median(len(each.text) for each in own):.0f} characters"
        )


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--tuning", is_flag=True, help="Ask the questions that the thresholds were set on.")
def main(data: Path, tuning: bool) -> None:
    with scratch_server(), Ledger.connect() as db:
        load(db, data, tuning)
        report(db, question_sets(data, tuning))


if __name__ == "__main__":
    main()
