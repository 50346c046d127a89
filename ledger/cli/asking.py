"""The command that answers."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from ledger.cli import operating, options
from ledger.cli.options import Invocation
from ledger.cli.output import as_json

LONGEST_QUOTE = 200


def show_answer(run: Invocation, text: str, citations: Iterable[Mapping[str, Any]]) -> None:
    for line in text.split("\n"):
        run.output.line(line)
    for number, each in enumerate(citations, start=1):
        quote = each["quote"] if len(each["quote"]) <= LONGEST_QUOTE else each["quote"][:LONGEST_QUOTE] + "..."
        place = "{document_id} [{span_start}:{span_end}] at {revision:.15}".format(**each)
        page = f", page {each['page']}" if each["page"] else ""
        run.output.line(f"  [{number}] {place}{page}: {as_json(quote)}")


@click.command()
@click.argument("question")
@click.option(
    "--global", "mode", flag_value="global", help="Answer from the summaries of communities, not from a search."
)
@click.option("--level", default=0, show_default=True, help="With --global: the level of the summaries.")
@click.option("--limit", default=10, show_default=True, help="How many facts, and how many passages, to retrieve.")
@options.shared
@options.filters
@options.clocks
def ask(run: Invocation, mode: str | None, **asked: Any) -> None:
    """Answer a question, with citations. With no model, give the best fact or sentence."""
    answer = run.repo.ask(**asked, mode="global" if mode == "global" else "local")
    if run.output.is_json:
        run.output.record(answer)
    else:
        show_answer(run, answer.text, [vars(each) for each in answer.citations])
    if answer.status == "evidence":
        run.output.note("No model is configured, so this is the closest evidence. `ledger search` lists more.")
    operating.note_usage(run, answer.model_usage)
    run.note_backlog("chunker", "index", "embed", "embed_passages", "communities")
