"""Cells that are safe to open in a spreadsheet."""

import pytest

from ledger.exporting import spreadsheet


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        *[(text, f"'{text}") for text in ("=A1", "+1", "-1", "@a", " =A1", "\tx", "\rx", "\uff1dA1")],
        *[("a;=A1", "a;'=A1"), ("a\n@b", "a\n'@b"), ("a=b, c-d", "a=b, c-d")],
    ],
)
def test_no_cell_is_a_formula(text, safe):
    assert spreadsheet.cell(text) == safe
