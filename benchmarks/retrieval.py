"""The share of required documents in the top five passages, with each signal switched off in turn.

Run `python -m benchmarks.retrieval DATA [SET ...]`, where DATA holds a load folder for each set, and `questions/`.
"""

import json
import shutil
import tempfile
from pathlib import Path
from typing import get_args

import click

from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository
from ledger.evaluation import retrieval
from ledger.search.query import Signal

UNTITLED = "-untitled"
SETS = ("2wiki", "musique", f"musique{UNTITLED}")


def load_untitled(repo: Repository, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as copy:
        for path in folder.iterdir():
            shutil.copyfile(path, Path(copy, path.name))
        with (folder / "documents.jsonl").open(encoding="utf-8") as lines:
            documents = [json.dumps(json.loads(line) | {"title": None}) for line in lines]
        Path(copy, "documents.jsonl").write_text("\n".join(documents), encoding="utf-8")
        repo.load(copy)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("sets", nargs=-1)
def main(data: Path, sets: tuple[str, ...]) -> None:
    with scratch_server(), Ledger.connect() as db:
        for tenant in sets or SETS:
            name = tenant.removesuffix(UNTITLED)
            repo = db.repository(tenant, ["default"])
            if name == tenant:
                repo.load(data / name)
            else:
                load_untitled(repo, data / name)
            if failures := db.work().failures:
                raise click.ClickException(failures[0])
            for without in [(), *((signal,) for signal in get_args(Signal))]:
                scores = retrieval.evaluate(repo, data / "questions" / f"{name}.jsonl", 5, without, ask=False)
                signals = f"without {without[0]}" if without else "all signals"
                click.echo(f"{tenant:<18}{signals:<18}{100 * scores.evidence_recall:.1f}")


if __name__ == "__main__":
    main()
