"""The command that estimates weights."""

import click

from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.cli.output import Output, show_score
from ledger.weighing.results import SourceGroup, Weighing


@click.command()
@click.option("--apply", is_flag=True, help="Record the weights and groups. Without it nothing is written.")
@click.option("--overwrite", is_flag=True, help="Also estimate the weights that a person set.")
@click.option(
    "--keep-facts/--drop-facts",
    default=True,
    help="Hold a poor source at accept_at if a fact would otherwise lose its last value (the default), or let it fall.",
)
@click.option("--limit", default=40, type=click.IntRange(0), show_default=True, help="How many sources to list.")
@options.actor
@options.shared
def weigh(run: Invocation, limit: int, **asked: bool) -> None:
    """Estimate each source's weight from how it fares against the others, and find those that copy."""
    found = run.repo.weigh(**asked)
    if run.output.is_json:
        run.output.record(found)
    else:
        _list_sources(run.output, found, limit)
        for group in found.groups:
            _show_group(run.output, group)
        _sum_up(run.output, found)
    refused = [each for each in found.sources if each.refusal]
    for each in refused:
        run.output.note(f"Not recorded: {each.refusal}.")
    if found.is_applied:
        run.note_backlog()
    if refused:
        raise SystemExit(1)


def _list_sources(output: Output, found: Weighing, limit: int) -> None:
    met = [each for each in found.sources if each.contests]
    if met[:limit]:
        output.table(
            [
                {
                    "source": each.source_id,
                    "contests": each.contests,
                    "right": f"{each.right:.1f}",
                    "reviewed": each.reviewed,
                    "reliability": show_score(each.reliability),
                    "was": show_score(each.old_weight),
                    "weight": show_score(each.weight),
                    "basis": each.basis,
                    "group": each.group,
                }
                for each in met[:limit]
            ]
        )
    if len(met) > limit:
        output.line(f"And {len(met) - limit:,} more with fewer contests. Raise --limit to see them.")
    if not met:
        output.line("No two sources meet on a predicate with cardinality one, or on a denial, and nothing is reviewed.")
    elif alone := len(found.sources) - len(met):
        output.line(f"Sources that meet no other, and keep their weights: {alone:,}.")


def _show_group(output: Output, group: SourceGroup) -> None:
    output.line()
    output.line(f"One witness, as the group {group.group}: {', '.join(group.source_ids)}")
    # One reason for each member is enough to read. --json has all.
    for each in {each.source_id: each for each in reversed(group.reasons)}.values():
        output.line(
            f"  {each.source_id} and {each.other_id} have {each.shared:,} of their {each.out_of:,} mistakes in common"
            if each.basis == "mistakes"
            else f"  {each.shared:,} of the {each.out_of:,} texts of {each.source_id} are nearly {each.other_id}'s"
        )


def _sum_up(output: Output, found: Weighing) -> None:
    output.line()
    count = sum(each.is_change for each in found.sources)
    if not count:
        output.line("No weight or group changes.")
        return
    will = "will" if found.is_applied else "would"
    output.line(f"Sources that {'now have' if found.is_applied else 'would get'} a new weight or group: {count:,}.")
    output.line(
        f"Facts that {will} get another value: {found.facts_changed:,}. Left with none: {found.facts_lost:,}."
        f" New: {found.facts_gained:,}."
    )
    if not found.is_applied:
        output.line("Nothing was written. Add --apply to record this.")
