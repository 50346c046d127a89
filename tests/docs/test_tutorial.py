"""The tutorial's steps run in one real shell, on a new embedded server, and print what the page shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.common import ROOT

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?", TUTORIAL, re.DOTALL)
END_OF_STEP = "-- end of step --"


def as_pattern(shown):
    """`...` stands for part of a line or, alone on its line, for one or more whole lines."""
    return "".join(
        r"(?:.*\n)+?" if line.strip() == "..." else ".+".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )


def test_no_output_goes_unchecked():
    assert len([shown for _, shown in STEPS if shown]) == TUTORIAL.count("```text") >= 10


def test_each_step_prints_what_the_tutorial_shows(tmp_path, make_server):
    (installing, _), *steps = STEPS
    assert "pip install" in installing  # The tests' own environment stands in for that step.
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    make_server(tmp_path / "tutorial" / "data")  # So that it is stopped even if a step fails.

    script = "".join(f"{commands}echo '{END_OF_STEP}'\n" for commands, _ in steps)
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    *outputs, _ = result.stdout.split(f"{END_OF_STEP}\n")
    for (commands, shown), printed in zip(steps, outputs, strict=True):
        assert not shown or re.fullmatch(as_pattern(shown), printed), f"{commands}printed\n{printed}"
