"""Commands that find, show and merge entities."""

from typing import Any

import click

from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.cli.output import printable, show_score
from ledger.writing.deciding import DIFFERENT


@click.command()
@click.argument("name")
@click.option("--type", metavar="TYPE", help="Only entities of this type.")
@click.option("--limit", default=5, show_default=True, help="How many to return.")
@options.shared
def entities(run: Invocation, **asked: Any) -> None:
    """Find entities by name or id."""
    rows = run.repo.find_entities(**asked)
    cells = (
        {"score": show_score(row.score), "entity": row.entity_id, "name": row.name, "type": row.type} for row in rows
    )
    run.output.rows(rows, cells, f"No such entities in tenant {run.tenant}.")
    run.note_backlog("names", "embed_names", "resolve")


@click.command()
@click.argument("entity_id")
@options.shared
def entity(run: Invocation, entity_id: str) -> None:
    """Show an entity's name, the ids merged into it, and its description with citations."""
    found = run.repo.entity(entity_id)
    if run.output.is_json:
        run.output.record(found)
        return
    run.output.line(f"{found.name} ({found.type or 'no type'}): {found.entity_id}")
    if found.merged_ids:
        run.output.line(f"Also: {', '.join(found.merged_ids)}")
    if found.description:
        run.output.line(f"{'Condensed by a model' if found.is_condensed else 'As described'}: {found.description}")
    for each in found.citations:
        place = f" {each.revision[:19]} characters {each.span_start}-{each.span_end}" if each.revision else ""
        run.output.line(f"  {each.document_id}{place}")


@click.command()
@click.argument("entity_id", required=False)
@click.argument("into", required=False)
@click.option("--keep-apart", is_flag=True, help="Refuse instead: the workers will never merge these two.")
@click.option(
    "--undo", is_flag=True, help="Take back the last merge or refusal of these two, so that it is proposed again."
)
@click.option("--seen", metavar="KEY", help="From `review merges`: refuse if the pair was decided since.")
@click.option("--reason", help="Why. All who see the decision can read it.")
@click.option("--publish-to", multiple=True, metavar="SCOPE", help="Show the merge to all who hold these. Repeatable.")
@click.option("--yes", is_flag=True, help="Publish without being asked.")
@click.option("--limit", default=100, type=click.IntRange(1), show_default=True, help="How many proposals to list.")
@options.actor
@options.shared
def merge(
    run: Invocation,
    entity_id: str | None,
    into: str | None,
    keep_apart: bool,
    undo: bool,
    seen: str | None,
    reason: str | None,
    publish_to: tuple[str, ...],
    yes: bool,
    limit: int,
) -> None:
    """Make ENTITY_ID one entity with INTO, whose id then stands for both. With no ids, list the proposals.

    The merge holds for those who can see both ids.
    """
    if publish_to and (keep_apart or undo or seen or into is None):
        raise click.UsageError("--publish-to is for a merge of two ids, without --seen.")
    if keep_apart and undo:
        raise click.UsageError("--undo takes back either decision, so leave out --keep-apart.")
    why = [] if reason is None else [reason]
    if entity_id is None and not (keep_apart or undo or seen) and reason is None:
        _list_proposals(run, limit)
    elif entity_id is None or into is None:
        raise click.UsageError("Give two entity ids to decide, or nothing to list the proposals.")
    elif undo:
        run.repo.decide("undo", entity_id=entity_id, other_id=into, reason=reason, seen=seen)
        run.output.result(
            {"entity_id": entity_id, "undone_with": into}, f"Undid the decision on {entity_id} and {into}."
        )
    elif keep_apart:
        run.repo.decide("keep_apart", entity_id=entity_id, other_id=into, reason=reason, seen=seen)
        run.output.result({"entity_id": entity_id, "kept_apart_from": into}, f"{entity_id} and {into} stay apart.")
    else:
        if publish_to and not yes:
            told = f"All who hold {' and '.join(publish_to)} will see {entity_id} and {into} as one, and your reason."
            click.confirm(printable(f"{told} Publish?"), abort=True, err=True)
        if seen is None:
            canonical = run.repo.merge(entity_id, into, *why, policy_scope=list(publish_to) or None)
        else:
            run.repo.decide("merge", entity_id=entity_id, other_id=into, reason=reason, seen=seen)
            canonical = run.repo.entity(into).entity_id
        run.output.result({"entity_id": entity_id, "merged_into": canonical}, f"{canonical} now stands for both.")


def _list_proposals(run: Invocation, limit: int) -> None:
    rows = run.repo.merge_proposals(limit)
    cells = (
        {
            "entity": row.entity_id,
            "into": row.into_id,
            "name": row.name,
            "other name": row.into_name,
            "type": row.type,
            "score": show_score(row.score),
            "waits for": row.waits_for,
            "reason": row.reason,
        }
        for row in rows
    )
    run.output.rows(rows, cells, f"No proposed merges in tenant {run.tenant}.")
    if rows and len(rows) == limit:
        run.output.note("There may be more. Raise --limit to see them.")
    run.note_backlog("names", "embed_names", "resolve")


@click.command()
@click.argument("entity_id")
@click.option("--reason", default=DIFFERENT, help="Why. All who see the merge can read it.")
@options.actor
@options.shared
def unmerge(run: Invocation, entity_id: str, reason: str) -> None:
    """Undo the merge of an entity. Its claims are its own again, and the workers will not repeat the merge."""
    left = run.repo.unmerge(entity_id, reason)
    run.output.result({"entity_id": entity_id, "left": left}, f"{entity_id} is no longer merged into {left}.")
