"""The `ledger` command. It mirrors the library, and adds only options and printing."""

import logging
from typing import Any

import click

from ledger.cli import (
    asking,
    auditing,
    communities,
    deciding,
    demo,
    deploying,
    entities,
    evaluating,
    exporting,
    flows,
    ingesting,
    operating,
    plans,
    reading,
    reporting,
    reviewing,
    searching,
    writing,
)
from ledger.cli.output import printable
from ledger.errors import LedgerError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LedgerError as error:
            raise click.ClickException("\n".join(map(printable, str(error).split("\n")))) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="claim-ledger")
def main() -> None:
    """A provenance store on PostgreSQL. Start with `ledger demo`.

    It uses the database at LEDGER_URL, or else an embedded server of its own.
    """
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("ledger.progress").setLevel(logging.INFO)


for module in (
    asking,
    auditing,
    communities,
    deciding,
    demo,
    deploying,
    entities,
    exporting,
    ingesting,
    operating,
    plans,
    reading,
    reporting,
    reviewing,
    searching,
    writing,
):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
# Only the groups, and not their own commands.
main.add_command(flows.flow)
main.add_command(evaluating.evaluate)
