"""The manual names what the code has."""

import click

from ledger.cli import main
from ledger.report import contents
from tests.support.common import ROOT


def test_every_command_is_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    names = main.list_commands(click.Context(main))
    assert [name for name in names if f"`ledger {name}" not in reference] == []
    options = {option for command in main.commands.values() for each in command.params for option in each.opts}
    assert [option for option in options if option.startswith("--") and option not in reference] == []


def test_the_limits_of_a_report_are_documented():
    manual = (ROOT / "docs" / "report.md").read_text(encoding="utf-8")
    assert [name for name, value in vars(contents.LIMITS).items() if f" {value:,} " not in manual] == []
