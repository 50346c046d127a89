"""Usage: python -m benchmarks.everything [--small CLAIMS] [--large CLAIMS] [--only TEXT]"""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from unittest import mock

import click

from benchmarks.everything import cases, fixture
from benchmarks.everything.listing import Case, every_case, untimed
from benchmarks.everything.meter import Cost, Meter
from benchmarks.scratch import scratch_server
from ledger import Ledger, LedgerError
from ledger.models import embedding
from ledger.progress import Progress
from ledger.testing import WordEmbedder

# Added to each size's rows read, rows written and CPU time, so that a change from 2 rows to 20 does not rank as growth.
NEGLIGIBLE = (200, 50, 30)
MEMORY = "/dev/shm"
BYTES_FOR_A_CLAIM = 50_000
HEADINGS = f"{'growth':>6}  {'job':6} {'rows read':>20} {'rows written':>16} {'CPU ms':>14}  {'':50} most read"


def measure(claims: int, chosen: Sequence[Case]) -> list[Cost | LedgerError]:
    with (
        scratch_server() as server,
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        # Also for the commands, which would load the real model.
        mock.patch.object(embedding, "from_settings", return_value=WordEmbedder()),
    ):
        with Ledger.connect() as db:
            if missing := untimed(db):
                raise click.ClickException(f"Add a case to benchmarks/everything/cases.py for: {', '.join(missing)}.")
            fixture.build(db, Path(folder), claims)
        meter, progress = Meter(server), Progress()
        costs = []
        for case in chosen:
            progress.update(f"At {claims:,} claims: {case.name}")
            modules = len(sys.modules)
            cost = _cost(meter, case)
            # An import is paid for once, and would make the small size look slow.
            costs.append(cost if len(sys.modules) == modules else _cost(meter, case))
        return costs


def _cost(meter: Meter, case: Case) -> Cost | LedgerError:
    try:
        return meter.cost(case.run)
    except LedgerError as error:
        return error
    finally:
        shutil.rmtree("out", ignore_errors=True)
        for path in Path().glob("out.*"):
            path.unlink()


def growth(job: cases.Job, small: Cost, large: Cost, times: float) -> float:
    """How much faster than its job the worst of its measures grows. At 1 or less, all is well."""
    worst = max((b + least) / (a + least) for a, b, least in zip(small[:3], large[:3], NEGLIGIBLE, strict=True))
    return worst / (times if job == cases.LINEAR else 1)


@click.command()
@click.option("--small", type=click.IntRange(1000), default=2000, show_default=True, metavar="CLAIMS")
@click.option("--large", type=click.IntRange(1000), metavar="CLAIMS", help="[default: ten times --small]")
@click.option("--only", metavar="TEXT", multiple=True, help="Just the cases whose names hold this; repeatable.")
def main(small: int, large: int | None, only: tuple[str, ...]) -> None:
    """Time every command, method, SQL function and view at two sizes, and list the worst growth first."""
    large = large or 10 * small
    chosen = [case for case in every_case() if not only or any(text in case.name for text in only)]
    # Each write is undone by copying the database, which would mostly wait for the disk.
    if shutil.disk_usage(MEMORY).free > BYTES_FOR_A_CLAIM * large + 1e9:
        tempfile.tempdir = MEMORY
    smalls, larges = measure(small, chosen), measure(large, chosen)
    ranked, failures = [], []
    for case, a, b in zip(chosen, smalls, larges, strict=True):
        if isinstance(a, Cost) and isinstance(b, Cost):
            figures = f"{a[0]:9,} {b[0]:10,} {a[1]:7,} {b[1]:8,} {a[2]:6,.0f} {b[2]:7,.0f}"
            ranked.append(
                (growth(case.job, a, b, large / small), f"{case.job:6} {figures}  {case.name:50} {b.most_read}")
            )
        else:
            failures.append(f"{case.name}: {b if isinstance(a, Cost) else a}")
    click.echo(f"At {small:,} and {large:,} claims. Growth is beyond that of the job.\n{HEADINGS}")
    for times, line in sorted(ranked, reverse=True):
        click.echo(f"{times:6.1f}  {line}")
    for name, reason in cases.NOT_TIMED.items():
        click.echo(f"Not timed: {name}, since {reason}.")
    if failures:
        raise click.ClickException("\n".join(["These failed:", *failures]))


if __name__ == "__main__":
    main()
