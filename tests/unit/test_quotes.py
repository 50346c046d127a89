"""A true quote is found through markup and typesetting, and an altered one is not."""

import random
import time
from itertools import permutations

import pytest

from ledger.extraction.grounding import place_of
from ledger.text.haystack import Haystack


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("The \ufb01rm's o\ufb03ce closed.", "firm's office", "\ufb01rm's o\ufb03ce"),
        ("The firm closed.", "\ufb01rm closed", "firm closed"),
        ("It ac-\nquired Pharma-\r\n  ceuticals.", "acquired Pharmaceuticals", "ac-\nquired Pharma-\r\n  ceuticals"),
        ("It makes anti-\ncoagulants.", "makes anti-coagulants", "makes anti-\ncoagulants"),
        ("It ac\u00adquired a com\u00ad\npany.", "acquired a company", "ac\u00adquired a com\u00ad\npany"),
        ("So **Acme** bought _Borealis_.", "Acme bought Borealis", "**Acme** bought _Borealis_"),
        ("So **Acme** bought it.", "**Acme** bought", "**Acme** bought"),
        ("So [Acme](http://a/b_(c)) owns [it][1].", "Acme owns it", "[Acme](http://a/b_(c)) owns [it][1]"),
        ("So [Acme](u) owns [it](v) now.", "[Acme](u) owns it now", "[Acme](u) owns [it](v) now"),
        ("Call `run_all()` or ``stop``.", "Call run_all() or stop.", "Call `run_all()` or ``stop``."),
        ("See `Acme <http://a.b>`_ and :class:`Mill` now", "See Acme and Mill now", None),
        ("Mail `Error`s to <a@b.example> now", "Mail Errors to a@b.example now", None),
        ("| Oslo | 10 | -5 |", "Oslo 10 -5", "Oslo | 10 | -5"),
        ("> Acme owns\n> the mill.", "Acme owns the mill", "Acme owns\n> the mill"),
        ("## Acme\n\n- owns mills", "Acme owns mills", "Acme\n\n- owns mills"),
        ("It has 240[3] staff[^a] and [1]_ vans", "It has 240 staff and vans", None),
        ("It holds 10<sup>6</sup> litres", "It holds 10\u2076 litres", None),
        ("It holds 10^-6 m^2", "It holds 10\u207b\u2076 m\u00b2", None),
        ("A &amp; B fell \u22125\\% in <b>May</b>.", "A & B fell -5% in May.", None),
        ("It costs ~~5~~ 7 now", "It costs ~~5~~ 7 now", None),
        ("~~It is shut.~~ It is shut.", "It is shut", "It is shut"),
    ],
)
def test_a_true_quote_is_found(text, quote, found):
    assert Haystack(text).find(quote) == (start := text.rindex(found or text), start + len(found or text))


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        *[("holds 10^6 litres", each) for each in ("holds 106", "holds 10", "6 litres", "holds 10 6", "10^5")],
        *[("holds 10\u2076 litres", each) for each in ("holds 106", "holds 10", "holds 10\u2075")],
        *[("holds 10<sup>-6</sup> l", each) for each in ("holds 10-6", "holds 10", "10^6")],
        ("5 m\u00b2 of land", "5 m of land"),
        ("has 240[3] staff", "has 2403 staff"),
        ("has 240[3] staff", "has 240[4] staff"),
        ("it is 2*3", "it is 23"),
        ("it is 2 * 3", "it is 2 3"),
        ("it is 2**3", "it is 23"),
        ("pages 10-\n12", "pages 1012"),
        ("fell **-5** points", "5 points"),
        ("fell -**5** points", "5 points"),
        ("fell \u20135 points", "5 points"),
        ("made -$5 million", "$5 million"),
        ("- 5 degrees", "-5 degrees"),
        ("is < 5 mg", "> 5 mg"),
        ("| 1 | 500 |", "1500"),
        ("| Oslo | | 5 |", "| Oslo | 5 |"),
        ("is un-\nable to sign", "able to sign"),
        ("is **un**able to sign", "able to sign"),
        ("Ada can-\nnot sign", "Ada can"),
        ("is non-toxic to fish", "toxic to fish"),
        ("will re-sign", "will resign"),
        ("did [not](u) buy", "did buy"),
        ("did *not* buy", "did buy"),
        ("[Acme](v1) won", "[Acme](v2) won"),
        ("~~Acme owns it.~~", "Acme owns it."),
        ("~~So Acme owns\nit now.~~", "Acme owns"),
        ("It costs ~~5~~ 7", "It costs 5"),
        ("It costs <del>5</del> 7", "5"),
        ("Acme owns it", "~~Acme owns it~~"),
    ],
)
def test_an_altered_quote_is_not(text, quote):
    assert Haystack(text).find(quote) is None


WORDS = ["office", "final", "not", "never", "unable", "company", "flour", "Oslo", "acquired", "can't"]
NUMBERS = ["15", "-5", "1.5", "1,500", "10^6", "2024"]
MARKED = [
    "**{}**",
    "*{}*",
    "_{}_",
    "`{}`",
    "``{}``",
    "[{}](http://a.b/c)",
    "`{} <http://a.b>`_",
    ":ref:`{}`",
    "<b>{}</b>",
]
ALTERED = {
    "not": [""], "never": ["", "ever"], "unable": ["able"], "can't": ["can"], "15": ["5", "1.5", "-15", "1 5"],
    "-5": ["5"], "1.5": ["15", "1"], "1,500": ["1,50", "500"], "10^6": ["106", "10", "10^5"], "2024": ["2042"],
}  # fmt: skip


def dressed(rng, word):
    if word.isalpha() and rng.random() < 0.4:
        at = rng.randrange(1, len(word))
        word = word[:at] + rng.choice(["-\n", "\u00ad", "-\r\n  ", "\u00ad\n"]) + word[at:]
    if rng.random() < 0.5:
        word = word.replace("fi", "\ufb01").replace("fl", "\ufb02").replace("^6", "\u2076")
    return rng.choice(MARKED).format(word) if rng.random() < 0.5 else word


def test_dressed_text_holds_its_plain_words_and_no_altered_ones():
    for seed in range(600):
        rng = random.Random(seed)
        words = rng.sample(WORDS + NUMBERS, 10)
        parts = [dressed(rng, each) + rng.choice([" ", " ", "\n", " | ", "\n> ", "\n- "]) for each in words]
        text, first, after = "".join(parts), rng.randint(0, 3), rng.randint(6, 10)
        haystack, quoted = Haystack(text), words[first:after]
        span = haystack.find(" ".join(quoted))
        assert span, seed
        assert len("".join(parts[:first])) <= span[0] < len("".join(parts[: first + 1])), seed
        assert len("".join(parts[: after - 1])) < span[1] <= len("".join(parts[:after])), seed
        assert haystack.find("".join(parts[first:after])), seed
        for at, word in enumerate(quoted):
            for other in ALTERED.get(word, []):
                if other or 0 < at < len(quoted) - 1:
                    assert haystack.find(" ".join([*quoted[:at], other, *quoted[at + 1 :]])) is None, seed
        parts[first + 1] = f"~~{dressed(rng, words[first + 1])}~~ "
        assert Haystack("".join(parts)).find(" ".join(quoted)) is None, seed


@pytest.mark.parametrize(
    "layout",
    [
        "Patient {0} {1} was seen. She takes warfarin.\n\n",
        "{0} {1} came in, and takes warfarin, and ",
        "## {0} {1}\n\nShe takes warfarin.\n\n",
        "Name: {0} {1}\n\nShe takes warfarin.\n",
        "Ms {1} takes warfarin. ",
        "| takes warfarin | {0} {1} |\n",
        '"My aunt takes warfarin," said {0}. ',
        "She takes warfarin.\nSigned, **{0} {1}**\n\n",
    ],
)
def test_a_repeated_quote_cites_the_place_of_its_subject(layout):
    for names in permutations(["Ada Crane", "Bea Doyle", "Cy Eng"]):
        parts = [layout.format(*name.split()) for name in names]
        haystack = Haystack("".join(parts))
        for at, name in enumerate(names):
            start, _ = place_of(haystack, "takes warfarin", [name], set(names) - {name})
            assert start == len("".join(parts[:at])) + parts[at].index("takes")


def test_a_name_in_passing_does_not_draw_the_quote():
    text = "Bea's sister Ada came. She takes warfarin.\n\nBea came later, by the early train. She takes warfarin."
    assert place_of(Haystack(text), "She takes warfarin", ["Bea"], ["Ada"])[0] == text.rindex("She")


def test_the_date_tells_two_places_of_one_subject_apart():
    text = "In 2020 Acme raised prices. In 2021 it raised prices."
    assert [place_of(Haystack(text), "raised prices", ["Acme"], [], [year])[0] for year in ("2020", "2021")] == [13, 39]


@pytest.mark.parametrize("unit", ["[", "](", "~~a ", "<s>", "<a b=", "* ", "_", ":a", "<http:", " ", "| ", "1^(", "`"])
def test_time_is_linear_in_marks(unit):
    started = time.process_time()
    assert Haystack("a " + unit * 30_000 + " c").find("a z") is None
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"It holds 10\ :sup:`6` litres.", "holds 10^6 litres", ["holds 106 litres", "holds 10", "holds 10^7 litres"]),
        (r"It holds H\ :sub:`2`\ O now.", "holds H2O now", ["holds H3O now"]),
        ("See :class:`~mills.water.Mill` now.", "See Mill now", ["See water now"]),
    ],
)
def test_a_rest_role_reads_as_it_is_shown(text, true, false):
    haystack = Haystack(text)
    assert haystack.find(true)
    assert [each for each in false if haystack.find(each)] == []
