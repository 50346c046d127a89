"""The steps of each walk-through run in one real shell, on a new embedded server, and print what the page shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.common import ROOT

PAGES = {name: (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8") for name in ("tutorial", "spreadsheets")}
STEP = re.compile(r"```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
END_OF_STEP = "-- end of step --"


def as_pattern(shown):
    """`...` stands for part of a line or, alone on its line, for one or more whole lines."""
    return "".join(
        r"(?:.*\n)+?" if line.strip() == "..." else ".+".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )


@pytest.mark.parametrize("page", PAGES)
def test_no_output_goes_unchecked(page):
    assert len([shown for _, shown in STEP.findall(PAGES[page]) if shown]) == PAGES[page].count("```text") >= 7


@pytest.mark.long
@pytest.mark.parametrize(("page", "home"), [("tutorial", "tutorial/data"), ("spreadsheets", "data")])
def test_each_step_prints_what_the_page_shows(tmp_path, make_server, page, home):
    # The tests' own environment stands in for installing.
    steps = [each for each in STEP.findall(PAGES[page]) if "pip install" not in each[0]]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    make_server(tmp_path / home)  # So that it is stopped even if a step fails.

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
