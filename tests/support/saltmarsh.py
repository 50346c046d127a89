"""The cookbook's tenant, built by the commands that the cookbook gives."""

import json
import re
import shlex
from contextlib import chdir
from functools import cache

from click.testing import CliRunner

from ledger import Ledger
from ledger.cli import main
from ledger.jobs.workers import FACT_WORKERS
from tests.support.common import ROOT, WordEmbedder, work

COOKBOOK = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
TENANT = "saltmarsh"


@cache
def saltmarsh(cluster):
    """The database's name and the analyst's address. It is built once, so leave it as you find it."""
    name = cluster.create()
    [commands] = re.findall(r"```sh\n(.*?)```", COOKBOOK, re.DOTALL)
    with Ledger.connect(cluster.url(name), WordEmbedder()) as db, chdir(ROOT):
        for _, *arguments in map(shlex.split, commands.splitlines()):
            if arguments[0] == "work":
                work(db, only=[*FACT_WORKERS, "communities"])  # The rest would only wait for the real embedder.
                continue
            user = "postgres" if arguments[0] == "add-analyst" else "ledger_operator"
            result = CliRunner().invoke(main, [*arguments, "--json"], env={"LEDGER_URL": cluster.url(name, user)})
            assert result.exit_code == 0, result.output
    return name, json.loads(result.stdout)["url"]
