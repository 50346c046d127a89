"""Quotes, dates and replies, with no model."""

import pytest

from ledger.errors import UnusableReply
from ledger.extraction import dates
from ledger.models.chat import read_json
from ledger.text.haystack import Haystack
from tests.support.common import utc


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("Acme  moved\r\nto\u00a0Oslo.", "Acme moved to Oslo", "Acme  moved\r\nto\u00a0Oslo"),
        ("born in Mediaș , Transylvania .", "Mediaș, Transylvania.", "Mediaș , Transylvania ."),
        ("She said “it’s sold” today.", 'said "it\'s sold"', "said “it’s sold”"),
        ("called ``Big Mill'' here", 'called "Big Mill"', "called ``Big Mill''"),
        ("Acme owns it.", '"Acme owns it."', "Acme owns it."),
        ("Acme's mill isn’t sold", "mill isn't sold", "mill isn’t sold"),
        ("Acme's mill", "Acme", "Acme"),
        ("the Cafe\u0301 opened", "Café opened", "Cafe\u0301 opened"),
        ("👩‍👧 东京是\n日本的首都。", "是日本的首都", "是\n日本的首都"),
        ("15 million, then 5 million", "5 million", "5 million"),
        ("in 1990-1995 it grew", "1995 it grew", "1995 it grew"),
    ],
)
def test_white_space_and_quote_marks_are_aligned(text, quote, found):
    start, end = Haystack(text).find(quote)
    assert text[start:end] == found
    assert start == text.rindex(found)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("founded in 1949 by Ada", "founded in 1948 by Ada"),
        ("Acme did not buy Borealis", "Acme did buy Borealis"),
        ("Acme bought Borealis", "Acme never bought Borealis"),
        ("it paid 15 million", "5 million"),
        ("it paid 1.5 million", "5 million"),
        ("it paid 1.5 million", "paid 15 million"),
        ("it paid 1,500", "it paid 1"),
        ("a margin of -5 percent", "5 percent"),
        ("a margin of .5 percent", "5 percent"),
        ("rooms 1 5", "rooms 15"),
        ("Ada is unable to sign", "able to sign"),
        ("Ada can't sign", "Ada can"),
        ("it is nowhere", "it is now here"),
        ("Acme owns it", "acme owns it"),
        ("Acme owns it.", "."),
        ("Acme owns it.", ""),
    ],
)
def test_a_changed_word_or_number_is_not_found(text, quote):
    assert Haystack(text).find(quote) is None


def test_relative_dates_resolve_against_the_documents():
    given = [
        "last year",
        "Next Month",
        "yesterday",
        "3 months ago",
        "a week ago",
        "March 2020",
        "June 1, 2023",
        "2020",
        "N/A",
    ]
    assert [dates.resolve(each, utc(2024, 1, 1)) for each in given] == [
        *("2023", "2024-02", "2023-12-31", "2023-10", "2023-12-25", "2020-03", "2023-06-01", "2020", None)
    ]
    with pytest.raises(ValueError, match="the document has no date"):
        dates.resolve("last year", None)
    with pytest.raises(ValueError, match="not an ISO date"):
        dates.resolve("01/02/2024", utc(2024, 1, 1))


@pytest.mark.parametrize(
    "text",
    [
        '{"a": [1]}',
        '```json\n{"a": [1]}\n```',
        '<think>Perhaps {"a": 2}?\n[no]</think>\n{"a": [1]}',
        'Reasoning:\n[step one] is {hard}.\nThe answer: {"a": [1]} I hope that helps.',
    ],
)
def test_json_is_found_in_a_chatty_reply(text):
    assert read_json(text) == {"a": [1]}


@pytest.mark.parametrize("text", ["", "I cannot help with that.", '{"x": {"relations": []}, "y": [', "[" * 100_000])
def test_a_part_of_broken_json_is_not_taken_for_the_whole(text):
    with pytest.raises(UnusableReply):
        read_json(text)
