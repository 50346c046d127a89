"""The command that writes a report."""

from pathlib import Path
from typing import Any

import click

from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.progress import Progress


@click.command()
@click.argument("path", metavar="[FILE.html]", default="report.html", type=click.Path(path_type=Path))
@click.option("--entity", metavar="ID", help="Only the facts that this entity takes part in.")
@click.option("--document", metavar="ID", help="Only the facts that this document speaks of.")
@click.option("--whole-texts", is_flag=True, help="Hold all of each cited text, and not only the quoted sentences.")
@options.all_scopes
@options.shared
@options.clocks
def report(run: Invocation, path: Path, all_scopes: bool, **asked: Any) -> None:
    """Write one HTML file with the graph, timeline, conflicts and quoted sources.

    It covers the tenant, or one entity or document. The default file is report.html. If the tenant has several sets
    of scopes, say which it may draw on.
    """
    # Otherwise `ledger report org:acme` would put the whole tenant in a file of that name.
    if path.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("The file's name must end in .html. To choose a subject, use --entity or --document.")
    run.require_chosen_scopes(all_scopes)
    run.repo.report(path, progress=Progress(), **asked)
    run.output.result({"path": str(path)}, f"Wrote {path}. Open it in a browser.")
    run.note_backlog("communities")
