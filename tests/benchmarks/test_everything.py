"""The benchmark of everything leaves nothing out."""

import subprocess
import sys

import click
import pytest

from benchmarks.everything import cases
from benchmarks.everything.__main__ import growth
from benchmarks.everything.listing import untimed
from benchmarks.everything.meter import Cost
from ledger import Ledger, Repository
from ledger.cli import flows
from tests.support.common import ROOT


def test_everything_has_a_case(db):
    assert untimed(db) == [], "Add them to benchmarks/everything/cases.py."


def test_what_has_none_is_named(db, superuser, monkeypatch):
    monkeypatch.setitem(flows.flow.commands, "lis", click.Command("lis"))
    monkeypatch.setattr(Repository, "fact", print, raising=False)
    monkeypatch.setattr(Ledger, "tenant", print, raising=False)
    superuser.execute("create function ledger.fee() returns integer return 1; create view ledger.claim as select 1")
    assert set(untimed(db)) == {"ledger flow lis", "repo.fact", "db.tenant", "ledger.fee", "ledger.claim"}


def test_growth_is_measured_against_the_job():
    small, large = Cost(100_000, 0, 5), Cost(1_000_000, 0, 5)
    assert [round(growth(job, small, large, 10)) for job in (cases.FIXED, cases.LINEAR)] == [10, 1]


@pytest.mark.long
def test_every_case_runs():
    subprocess.run(
        [sys.executable, "-m", "benchmarks.everything", "--small=1000", "--large=2000"], check=True, cwd=ROOT
    )
