"""How often `search` puts the right fact first, and in the top five, for one-hop questions in everyday words.

Run `python -m benchmarks.facts_first FOLDER`, where FOLDER holds Re-DocRED's dev split as a load folder.

The questions in `questions/` are model-labelled, and were written without running search. One in `facts-*` names an
entity, and lists the predicates that answer it, going out of that entity or into it. One in `nameless-*` names nobody,
and describes one fact. Tune with `--tuning`, which leaves the held-out ones unread.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository
from ledger.records.results import FoundFact

QUESTIONS = Path(__file__).with_name("questions")
TENANT = "redocred"


def is_right(fact: FoundFact, question: dict[str, Any]) -> bool:
    if "right" not in question:
        wanted = question["subject_id"], question["predicate"], question["object"]
        return (fact.subject_id, fact.predicate, fact.object_id or fact.value) == wanted
    ends = {"out": fact.subject_id, "in": fact.object_id}
    return any(fact.predicate == name and ends[way] == question["entity_id"] for name, way in question["right"])


def report(repo: Repository, path: Path, show_misses: bool) -> None:
    questions = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    first = near = 0
    for question in questions:
        facts = repo.search(question["question"]).facts[:5]
        marks = [is_right(fact, question) for fact in facts]
        first += any(marks[:1])
        near += any(marks)
        if show_misses and not any(marks[:1]):
            found = [f"{each.subject_name} {each.predicate} {each.object_name or each.value}" for each in facts[:1]]
            wanted = question.get("right") or [question["subject_id"], question["predicate"]]
            click.echo(f"  {question['question']}  wanted {wanted}, found {found}")
    total = len(questions)
    click.echo(f"{path.stem}: first {first / total:.1%}, top five {near / total:.1%} of {total}")


@contextmanager
def loaded(folder: Path | None) -> Iterator[Repository]:
    if folder is None:
        with Ledger.connect() as db:
            yield db.repository(TENANT, ["default"])
        return
    with scratch_server(), Ledger.connect() as db:
        repo = db.repository(TENANT, ["default"])
        repo.load(folder)
        if failures := db.work().failures:
            raise click.ClickException(failures[0])
        yield repo


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--tuning", is_flag=True, help="Only the tuning questions, with each miss.")
def main(folder: Path | None, tuning: bool) -> None:
    """Without FOLDER, search the tenant `redocred` of the configured database, which must be loaded already."""
    with loaded(folder) as repo:
        for path in sorted(QUESTIONS.glob("*-tuning.jsonl" if tuning else "*.jsonl")):
            report(repo, path, show_misses=tuning)


if __name__ == "__main__":
    main()
