"""The share of the messages that a question needs which are among the top five and the top ten passages.

Run `python -m benchmarks.chats FOLDER`, where FOLDER holds a folder for each of LoCoMo's conversations.
"""

import json
from pathlib import Path
from statistics import mean

import click

from benchmarks.scratch import scratch_server
from ledger import Ledger


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    shares: dict[int, list[float]] = {5: [], 10: []}
    with scratch_server(), Ledger.connect() as db:
        for chat in sorted(folder.iterdir()):
            repo = db.repository(f"chat-{chat.name}", ["default"])
            repo.ingest(chat / "chat.jsonl", extract=False, root=chat)
            db.work()
            for question in map(json.loads, (chat / "questions.jsonl").read_text(encoding="utf-8").splitlines()):
                found = [each.document_id.partition("#")[2] for each in repo.search(question["question"]).passages]
                for depth, each in shares.items():
                    each.append(mean(message in found[:depth] for message in question["required_messages"]))
    for depth, each in shares.items():
        click.echo(f"Recall at {depth}: {mean(each):.1%} of {len(each)} questions")


if __name__ == "__main__":
    main()
