"""A short run of the soak script. `make soak` is the full one."""

import subprocess
import sys

from tests.support.common import ROOT


def test_nothing_is_lost_while_workers_and_the_server_are_killed():
    command = [sys.executable, "-m", "tests.jobs.soak", "--claims=2000", "--kills=6", "--seconds=600"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "6 kills (backend 1, server 2, worker 3)" in run.stdout
    assert "2,000 claims are there once each" in run.stdout
