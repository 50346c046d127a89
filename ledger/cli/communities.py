"""Commands for communities and their summaries."""

import click

from ledger.cli import operating, options
from ledger.cli.options import Invocation
from ledger.communities.results import GraphStatistics
from ledger.jobs.workers import FACT_WORKERS

MEMBERS_SHOWN = 4
LEVEL = click.IntRange(0)


@click.command()
@click.option("--level", type=LEVEL, help="0 is the coarsest.  [default: all]")
@click.option("--statistics", is_flag=True, help="Show components, degrees and community sizes instead.")
@options.shared
@options.with_names
def communities(run: Invocation, level: int | None, statistics: bool) -> None:
    """List the groups of closely related entities."""
    if statistics and level is not None:
        raise click.UsageError("--statistics covers every level. Leave out --level.")
    if statistics:
        _show_statistics(run, run.repo.graph_statistics())
    else:
        rows = run.repo.communities(level)
        cells = (
            {**vars(row), "entity_ids": row.entity_ids[:MEMBERS_SHOWN] + ["..."] * (row.size > MEMBERS_SHOWN)}
            for row in rows
        )
        run.output.rows(rows, cells, f"No such communities in tenant {run.tenant}.")
    run.note_backlog("communities")


def _show_statistics(run: Invocation, found: GraphStatistics) -> None:
    run.output.result(found, f"{found.entities:,} entities, {found.relations:,} relations")
    if run.output.is_json or not found.entities:
        return
    histograms = {"component sizes": found.components, "degrees": found.degrees}
    histograms |= {f"community sizes, level {level}": sizes for level, sizes in found.community_sizes.items()}
    rows = []
    for name, histogram in histograms.items():
        each = [number for number, count in histogram.items() for _ in range(count)]
        rows.append(
            {"of": name, "count": len(each), "least": each[0], "median": each[len(each) // 2], "most": each[-1]}
        )
    run.output.table(rows)


@click.command()
@click.argument("query", required=False)
@click.option("--level", default=0, type=LEVEL, show_default=True, help="0 is the coarsest.")
@click.option("--limit", type=click.IntRange(1), help="How many to show.  [default: all]")
@options.shared
def summaries(run: Invocation, query: str | None, level: int, limit: int | None) -> None:
    """Show the communities' summaries, by rank or with those that best match QUERY first."""
    rows = run.repo.summaries(level, query, limit)
    for row in rows:
        kind = "extract" if row.is_extract else "written by a model"
        run.output.result(
            row, f"{row.title}  (community {row.community_id}, level {row.level}, rank {row.rank}, {kind})"
        )
        if not run.output.is_json:
            run.output.line(f"  {row.text}")
            for finding in row.findings:
                places = (f"{each.document_id} {each.span_start}-{each.span_end}" for each in finding.citations)
                run.output.line(f"  - {finding.text} [{'; '.join(places)}]")
            run.output.line()
    if not rows:
        run.output.note(f"No communities in tenant {run.tenant}.")
    run.note_backlog("communities", "summarise")


@click.command()
@click.option("--level", "levels", type=LEVEL, multiple=True, help="A level to summarise; repeatable.  [default: 0]")
@options.budget
@click.option("--dry-run", is_flag=True, help="Only estimate the calls and tokens. Nothing is stored or sent.")
@click.option("--no-wait", is_flag=True, help="Leave the work to running workers.")
@click.option("--drop", is_flag=True, help="Drop the choice, so that no more is spent on these scopes.")
@options.shared
def summarise(
    run: Invocation, levels: tuple[int, ...], budget: int | None, dry_run: bool, no_wait: bool, drop: bool
) -> None:
    """Have the configured model summarise the communities of these scopes, now and whenever they change."""
    if drop:
        if levels or dry_run:
            raise click.UsageError("--drop goes with neither --level nor --dry-run.")
        run.db.stop_summarising(run.tenant, run.scopes)
        run.output.result({"levels": []}, "No more summaries will be written for these scopes.")
    elif estimate := run.db.summarise(run.tenant, run.scopes, levels=levels or [0], dry_run=dry_run):
        run.output.result(
            estimate,
            f"Communities to summarise: {estimate.communities:,}. About {estimate.calls:,} calls, "
            f"{estimate.prompt_tokens:,} prompt tokens and {estimate.completion_tokens:,} completion tokens.",
        )
        run.note_backlog("communities")
    else:
        run.output.note("The workers will keep these summaries up, until `ledger summarise --drop`.")
        if not no_wait:
            # Not the other model workers: a backlog of theirs is no part of the estimate.
            only = (*FACT_WORKERS, "communities", "summarise")
            operating.run_workers(run, until_idle=True, only=only, tenant=run.tenant, budget=budget)
