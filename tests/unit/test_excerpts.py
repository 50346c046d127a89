"""The words around a quote that a report keeps."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.report.excerpts import around


@pytest.mark.parametrize(
    ("text", "quote", "kept"),
    [
        ("Bolt owes 7. Acme does not owe 5.5 million. Cog owes 9.", "owe 5.5", "Acme does not owe 5.5 million."),
        ("Bolt owes 7. Acme owes 5. Cog owes 9.", "Acme owes 5.", "Acme owes 5."),
        ("Bolt owes 7. Acme owes 5. Cog owes 9.", " Acme owes 5. ", " Acme owes 5. "),
        ("Bolt owes 7; Acme owes 5; Cog owes 9", "Acme", "Acme owes 5;"),
        ("Bolt owes 7. Acme said “no.” Cog owes 9.", "said “no.”", "Acme said “no.”"),
        ("Acme owes 5", "owes", "Acme owes 5"),
        ("bolt,7\r\nacme,5,oslo\r\ncog,9", "5", "acme,5,oslo"),
        ("bolt,7\nacme,5\ncog,9", "\nacme,5\n", "\nacme,5\n"),
        ("乙欠七元。甲欠五元。丙欠九元。", "五元", "甲欠五元。"),
        ('{"acme":5,"bolt":7}', "5", "5"),
        ("<td>Bolt</td><td>Acme</td><td>Cog</td>", "Acme", "Acme"),
        ("bolt " * 40 + "acme" + " cog" * 40, "acme", "acme"),
    ],
)
def test_a_quote_comes_with_its_own_sentence_or_row_and_no_other(text, quote, kept):
    start = text.index(quote)
    assert around([(start, start + len(quote))], [(0, text)], len(text), 150) == [(text.index(kept), kept)]


def test_white_space_alone_leaves_no_gap():
    text = "Acme owes 5. It pays late.\n"
    assert around([(0, 4), (13, 15)], [(0, text)], len(text), 150) == [(0, text)]


@given(st.text("a .\n😀", min_size=1), st.data())
def test_pieces_are_true_to_the_text_and_hold_every_quote(text, data):
    places = st.sets(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    quotes = data.draw(st.lists(places, min_size=1))
    first = max(min(start for start, _ in quotes) - 3, 0)
    pieces = around(quotes, [(first, text[first:])], len(text), 3)
    assert all(text.startswith(words, offset) for offset, words in pieces)
    held = [at for offset, words in pieces for at in range(offset, offset + len(words))]
    assert held == sorted(set(held))
    assert {at for quote in quotes for at in range(*quote)} <= set(held)
