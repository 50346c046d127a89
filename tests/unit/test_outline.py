"""Chunks are cut before headings, and carry what they stand under."""

import random
import re
import time

import pytest

from ledger.text.chunking import Chunking, with_contexts
from tests.unit.test_chunking import chunks, sentence

STYLES = {
    "atx": lambda level, title: f"{'#' * level} {title}",
    "setext": lambda level, title: f"{title}\n{'=-'[level - 1] * 3}" if level < 3 else f"### {title} ###",
    "rest": lambda level, title: f"{title}\n{'=~^'[level - 1] * len(title)}",
    "framed": lambda level, title: "{0}\n{1}\n{0}".format("*-="[level - 1] * len(title), title),
}


def cut(text, size=1500, **more):
    return [(context, text[start:end]) for start, end, context in with_contexts(text, Chunking(size=size), **more)]


def changelog(rng, style, releases=8):
    """Its blocks. Each change names the path that it stands under."""
    blocks = [STYLES[style](1, "Changes")]
    for release in range(releases, 0, -1):
        blocks.append(STYLES[style](2, f"v{release}.0"))
        for kind in rng.sample(["Added", "Fixed", "Removed"], rng.randint(1, 3)):
            changes = [f"- {sentence(rng)[:-1]} (v{release}.0/{kind})." for _ in range(rng.choice([1, 2, 15]))]
            blocks += [STYLES[style](3, kind), "\n".join(changes)]
    return blocks


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("overlap", [0, 60])
def test_each_change_is_filed_under_its_own_release_through_edits(style, overlap):
    settings = Chunking(size=400, overlap=overlap)
    for seed in range(15):
        rng, earlier = random.Random(seed), []
        blocks, line_end = changelog(rng, style), rng.choice(["\n", "\r\n"])
        for _ in range(4):
            text = "\n\n".join(blocks).replace("\n", line_end)
            for start, end, context in with_contexts(text, settings, earlier):
                assert text[end - 1] == "." or overlap, text[start:end]
                for release, kind in re.findall(r"\((v\d\.0)/(\w+)\)", text[start:end]):
                    assert context == f"Changes > {release} > {kind}"
            earlier = chunks(text, settings, earlier)
            at = rng.choice([n for n, each in enumerate(blocks) if each.startswith("- ")])
            blocks[at] = "\n".join(rng.choices(blocks[at].split("\n"), k=rng.choice([1, 12])))


@pytest.mark.parametrize("style", STYLES)
def test_a_new_release_leaves_the_chunks_of_the_others(style):
    settings, blocks = Chunking(size=400), changelog(random.Random(1), style)
    before = chunks("\n\n".join(blocks), settings)
    blocks[1:1] = [STYLES[style](2, "v9.0"), "- One more."]
    after = chunks("\n\n".join(blocks), settings, before)
    assert set(before) - set(after) == {before[0]}  # which held the title


def test_a_chunk_of_old_is_not_kept_across_or_just_after_a_heading():
    text = "# One\n\nFirst.\n\n# Two\n\nSecond."
    expected = [("One", "# One\n\nFirst."), ("Two", "# Two\n\nSecond.")]
    assert cut(text, earlier=["# One\n\nFirst.\n\n# Two", "Second."]) == cut(text, earlier=[text]) == expected


def test_a_heading_stays_with_a_paragraph_that_fills_a_chunk():
    for words in range(30, 50):
        first, *_ = cut("## Title\n\n" + "word " * words + "\n\n" + "more " * 40, size=200)
        assert first[1].startswith("## Title\n\nword")


@pytest.mark.parametrize(
    "inside",
    [
        "```sh\n# a comment\nname\n----\n```",
        "Run:\n~~~\n# a comment\n~~~",
        "````\n```\n# a comment\n```\n````",
        "- ```\n  # a comment\n  ```",
        "```\nls\n```",
        "Like this::\n\n    # a comment\n\n    Name\n    ----",
        "<!--\n# a draft\n-->",
        "#12 is fixed",
        "A rule follows.\n\n---",
        "- an item\n---",
        "Two lines of prose,\nand a rule.\n---",
    ],
)
def test_what_only_looks_like_a_heading_is_none(inside):
    text = f"# Real\n\n{inside}\n\nMore."
    assert cut(f"{text}\n\n# Next\n\nEnd.") == [("Real", text), ("Next", "# Next\n\nEnd.")]


def test_front_matter_is_no_heading_and_an_anchor_goes_with_its_own():
    assert cut("---\n# a comment\ntitle: A\n---\nText.") == [(None, "---\n# a comment\ntitle: A\n---\nText.")]
    assert cut("Text.\n\n.. _use:\n\nUse\n===\n\nMore.") == [(None, "Text."), ("Use", ".. _use:\n\nUse\n===\n\nMore.")]


def test_a_patch_is_no_part_of_the_release_above_it():
    text = "## [1.1.0](u) (2024-02-01)\n\nA.\n\n### [1.0.1](u) (2024-01-01)\n\n### Fixes\n\nB."
    assert [context for context, _ in cut(text)] == ["1.1.0 (2024-02-01)", "1.0.1 (2024-01-01) > Fixes"]


@pytest.mark.parametrize(
    ("top", "row", "bottom", "header"),
    [
        ("| Town | Note |\n|:--|--:|", "| T{} | Small. Quiet. |", "", "| Town | Note |"),
        ("Town | Note\n--- | ---", "T{} | small", "", "Town | Note"),
        ("+------+---+\n| Town | N |\n+======+===+", "| T{:<3} | 1 |\n+------+---+", "", "| Town | N |"),
        ("====  ====\nTown  Note\n====  ====", "T{:<3}  tiny", "====  ====", "Town Note"),
    ],
)
def test_rows_stay_whole_and_carry_their_header(top, row, bottom, header):
    text = "\n".join(["# Towns\n", top, *map(row.format, range(60)), bottom, "", "Prose after it. " * 30])
    found = cut(text, size=200)
    rows = [(context, chunk) for context, chunk in found[1:] if re.search(r"T\d", chunk)]
    assert {context for context, _ in rows} == {f"Towns\n{header}"}
    assert {line for _, chunk in rows for line in chunk.split("\n") if re.search(r"T\d", line)} <= set(text.split("\n"))
    assert found[0][0] == found[-1][0] == "Towns"


def test_later_chunks_of_a_message_carry_its_speaker():
    text = "Ada: " + "Some words. " * 20
    assert [context for context, _ in cut(text, size=150, speaker="Ada")] == [None, "Ada:"]
    assert [context for context, _ in cut(text, size=150, speaker="Bea")] == [None, None]
    assert [each for each, _ in cut("Ada: # Plan\nOne.\n# Cost\nTwo.", speaker="Ada")] == ["Plan", "Ada:\nCost"]


def test_any_mix_of_marks_is_covered_through_any_edits():
    parts = ["# A", "## " + "b" * 60, "===", "---", "```", "| a |", "|-|", "Word.", " ", ".. _a:", *["\n"] * 6, "\r\n"]
    for seed in range(300):
        rng, earlier = random.Random(seed), []
        lines = rng.choices(parts, k=80)
        for _ in range(3):
            earlier = chunks("".join(lines), Chunking(size=rng.choice([50, 90]), overlap=rng.choice([0, 20])), earlier)
            lines[rng.randrange(80)] = rng.choice(parts)


@pytest.mark.parametrize("unit", ["# Same\n\nText.\n\n", "# Same\n", "|-", " ", "[", "```a", "~", "+-+\n", ".. _a:\n"])
def test_time_is_linear_in_marks(unit):
    text = "# a|" + unit * (300_000 // len(unit)) + "x\n" + unit * (100_000 // len(unit)) + "x|"
    started = time.process_time()
    chunks("New. " + text, Chunking(), chunks(text, Chunking()))
    assert time.process_time() - started < 10
