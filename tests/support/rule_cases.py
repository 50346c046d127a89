"""The shared histories of one subject and predicate, each with its right answers."""

import json

import pytest

from tests.support.common import DATA

PATH = DATA.parent / "cases" / "rules.jsonl"
CASES = [json.loads(line) for line in PATH.read_text().splitlines()] if PATH.is_file() else []
needs_cases = pytest.mark.skipif(not CASES, reason="the shared cases are not beside the checkout")


def answer(value, score, belief, is_contested):
    """A fact as `facts_at` gives it."""
    return {"value": value, "score": round(score, 3), "belief": round(belief, 3), "is_contested": is_contested}
