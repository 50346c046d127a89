"""Chunks are exact, and an edit changes few of them."""

import random
import textwrap
import time
from itertools import pairwise

import pytest

from ledger.errors import InvalidInput
from ledger.text.chunking import Chunking, split

AWKWARD = [
    "word",
    "Two words.",
    " ",
    " ",
    "\r\n",
    "\n\n",
    "👨‍👩‍👧",
    "e\u0301",
    "日本語です。",
    "น้ำ",
    "x" * 70,
    "\x1c",
    "1.5",
]


def sentence(rng, words=None):
    count = words or rng.randint(4, 14)
    return " ".join("".join(rng.choices("abcdefghijk", k=rng.randint(2, 8))) for _ in range(count)).capitalize() + "."


def prose(rng, count):
    return [sentence(rng) + rng.choice([" "] * 6 + ["\r\n\r\n"]) for _ in range(count)]


def chunks(text, settings, earlier=()):
    """The chunks' texts, once the rules that always hold are checked."""
    spans = split(text, settings, earlier)
    covered = 0
    for start, end in spans:
        assert 0 < end - start <= settings.size
        assert text[start:end] == text[start:end].strip()
        assert not text[covered:start].strip()
        assert covered - start <= settings.overlap
        covered = end
    assert not text[covered:].strip()
    assert all(one[0] < other[0] and one[1] < other[1] for one, other in pairwise(spans))
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize("fields", [{"size": 49}, {"size": 100_001}, {"overlap": -1}, {"size": 100, "overlap": 50}])
def test_bad_settings_are_refused(fields):
    with pytest.raises(InvalidInput, match=list(fields)[-1]):
        Chunking(**fields)


def test_any_text_is_covered_through_any_edits():
    for seed in range(300):
        rng = random.Random(seed)
        parts, earlier = rng.choices(AWKWARD, k=rng.randint(0, 120)), []
        for _ in range(4):
            size = rng.choice([50, 120])
            earlier = chunks("".join(parts), Chunking(size=size, overlap=rng.choice([0, 10, size // 2 - 1])), earlier)
            at = rng.randint(0, len(parts))
            parts[at : at + rng.randint(0, 5)] = rng.choices(AWKWARD, k=rng.randint(0, 5))


@pytest.mark.parametrize("unit", ["👨‍👩‍👧", "e\u0301", "日本語の文です。", "🇸🇬", "か\u3099"])
def test_characters_and_sentences_stay_whole(unit):
    assert {chunk.replace(unit, "") for chunk in chunks(unit * 200, Chunking(size=51))} == {""}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapped_prose_is_cut_at_sentences(line_end):
    text = line_end.join(textwrap.wrap("".join(prose(random.Random(1), 200)), 60))
    assert {chunk[-1] for chunk in chunks(text, Chunking(size=400))} == {"."}


def test_paragraphs_stay_whole_and_a_heading_stays_with_its_text():
    rng = random.Random(2)
    paragraphs = [" ".join(sentence(rng, 8) for _ in range(5)) for _ in range(6)]
    assert chunks("\r\n\r\n".join(paragraphs), Chunking(size=400)) == paragraphs
    assert chunks("# Title\n\n" + " ".join(paragraphs), Chunking(size=400))[0].startswith("# Title\n\n")


def test_neighbours_overlap_also_after_an_edit():
    parts, settings = prose(random.Random(3), 100), Chunking(size=500, overlap=120)
    earlier = chunks("".join(parts), settings)
    parts[50] = "Short. "
    for given in ([], earlier):
        assert all(one[1] > other[0] for one, other in pairwise(split("".join(parts), settings, given)))


@pytest.mark.parametrize("overlap", [0, 100])
@pytest.mark.parametrize("words", [1, 10, 300])
def test_an_edit_changes_only_the_chunks_that_hold_it(overlap, words):
    settings = Chunking(size=500, overlap=overlap)
    for seed in range(40):
        rng = random.Random(seed)
        parts = prose(rng, 80)
        text, old = "".join(parts), rng.choice(parts).strip()
        before = chunks(text, settings)
        assert chunks(text, settings, before) == before
        after = chunks(text.replace(old, sentence(rng, words)), settings, before)
        lost = set(before) - set(after)
        assert lost
        assert [chunk for chunk in lost if old not in chunk and old[-20:] not in chunk[: len(old)]] == []


def test_moved_chunks_are_kept():
    settings = Chunking(size=300)
    before = chunks("".join(prose(random.Random(4), 100)), settings)
    assert chunks(" ".join(reversed(before)), settings, before) == before[::-1]


def test_an_edit_in_repeated_text_changes_one_chunk():
    parts, settings = ["The same thing again. "] * 500, Chunking(size=300)
    before = chunks("".join(parts), settings)
    parts[200] = "No. "
    after = chunks("".join(parts), settings, before)
    assert sum(one != other for one, other in zip(before, after, strict=True)) == 1


def test_a_chunk_is_not_kept_inside_a_word_or_number():
    old = "In the year that followed, the company paid 15"
    assert chunks(old + ".5 million.", Chunking(), [old]) == [old + ".5 million."]


@pytest.mark.parametrize("overlap", [0, 100])
@pytest.mark.parametrize("edit", ["replace", "insert", "append", "prepend"])
def test_many_edits_breed_no_tiny_chunks(edit, overlap):
    rng, settings = random.Random(5), Chunking(size=600, overlap=overlap)
    parts, earlier = prose(rng, 100), []
    for _ in range(300):
        at = {"append": len(parts), "prepend": 0}.get(edit, rng.randrange(len(parts)))
        parts[at : at + (edit == "replace")] = prose(rng, 1)
        earlier = chunks("".join(parts), settings, earlier)
    assert len(earlier) <= 2.5 * len(chunks("".join(parts), settings))
    # A sentence put between two kept chunks has to stand alone, until another joins it.
    assert not any(len(one) < 150 and len(other) < 150 for one, other in pairwise(earlier))


@pytest.mark.parametrize("unit", ["a", "ab ", "日本", "Same again. "])
def test_time_is_linear_when_repeated_text_has_all_changed(unit):
    text = unit * (1_000_000 // len(unit))
    earlier = [f"{text[:1400]}{number}" for number in range(700)]
    started = time.process_time()
    chunks(text, Chunking(), earlier)
    assert time.process_time() - started < 10


@pytest.mark.parametrize("hyphen", ["-\n", "-\r\n", "\xad\n", "- \n\n"])
@pytest.mark.parametrize("overlap", [0, 20])
def test_a_word_that_a_line_breaks_stays_in_one_chunk(hyphen, overlap):
    word = f"Pharma{hyphen}ceuticals"
    for before in range(30):
        text = "word " * before + word + " more" * 30
        chunks = [text[start:end] for start, end in split(text, Chunking(size=80, overlap=overlap))]
        assert any(word in chunk for chunk in chunks), chunks
    earlier = ["word " * 10 + "Pharma" + hyphen.strip(), "ceuticals" + " more" * 10]
    text = earlier[0] + hyphen[1:] + earlier[1]
    assert any(word in text[start:end] for start, end in split(text, Chunking(size=80, overlap=overlap), earlier))
