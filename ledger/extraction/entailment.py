"""Checking quotes with a small local model. It needs whole sentences, and cannot be trusted with numbers or units."""

import re
import threading
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ledger.db.session import Session
from ledger.extraction.support import Checker, Statement
from ledger.settings import Settings

# A predicate such as CHIEF_EXECUTIVE_OF has no verb, and CONSISTS_OF has one.
NO_VERB = re.compile(
    r"(?!\w+(?:[^s]s|ed) |(?:is|has|had|are|were) )[\w ]+ of|(?:based|located|headquartered|married) \w+"
)
AUXILIARY = re.compile(r"(?:is|are) ")
NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?) ?([a-z]*)")
SCALES = {"": 0, "hundred": 2, "k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
SCALES |= {"tn": 12, "trillion": 12}
SMALL_NUMBERS = {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "dozen"}
# Each is the spellings of one unit. Any other unit is left to the model.
UNITS = [
    set(each.split())
    for each in (
        *("usd $ dollar", "eur € euro", "gbp £ pound sterling", "jpy ¥ yen", "% percent cent"),
        *("mm millimetre millimeter", "cm centimetre centimeter", "m metre meter", "km kilometre kilometer"),
        *("ft foot feet", "mi mile", "g gram", "kg kilo kilogram", "lb pound", "t ton tonne"),
        *("l litre liter", "gal gallon", "min minute", "h hr hour", "day", "week", "month", "yr year"),
    )
]


class EntailmentChecker:
    """It checks the statement, but not its dates."""

    name = "cross-encoder/nli-deberta-v3-xsmall"

    def __init__(self, cache: Path) -> None:
        self._cache = cache.expanduser() / "models"
        self._lock = threading.Lock()

    def obstacle(self) -> str | None:
        if find_spec("torch") and find_spec("transformers"):
            return None
        return "LEDGER_CHECKER is entailment, which needs the package's `entailment` extra."

    def check(self, session: Session | None, statements: Sequence[Statement]) -> list[bool]:
        return [has_its_figures(each) and self._entails(each) for each in statements]

    def _entails(self, statement: Statement) -> bool:
        pairs = [{"text": _premise(statement), "text_pair": each} for each in wordings(statement)]
        with self._lock:
            return any(each["label"] == "entailment" for each in self._classifier(pairs, truncation=True))

    @cached_property
    def _classifier(self) -> Any:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

        model = AutoModelForSequenceClassification.from_pretrained(self.name, cache_dir=self._cache)
        tokenizer = AutoTokenizer.from_pretrained(self.name, cache_dir=self._cache)
        return pipeline("text-classification", model=model, tokenizer=tokenizer, device="cpu")


def local_checker(settings: Settings) -> Checker | None:
    """None if the language model is to check."""
    return EntailmentChecker(settings.cache) if settings.checker == "entailment" else None


def wordings(statement: Statement) -> list[str]:
    """The model sees "former" and "used to" only in a sentence with a tense, and only as "no longer"."""
    verb = statement.predicate.lower().replace("_", " ")
    verb = f"is {verb}" if NO_VERB.fullmatch(verb) else verb
    rest = " ".join(filter(None, [statement.object, statement.unit]))
    if statement.stance != "denied":
        return [f"{statement.subject} {verb} {rest}."]
    ended = verb.replace(" ", " no longer ", 1) if AUXILIARY.match(verb) else f"no longer {verb}"
    return [f"It is not true that {statement.subject} {verb} {rest}.", f"{statement.subject} {ended} {rest}."]


def has_its_figures(statement: Statement) -> bool:
    """False if the quote gives other numbers or units, and not the statement's. Numbers in words are not read."""
    text = f"{statement.under}\n{statement.quote}".lower()
    words = {
        form for word in re.findall(r"(?<![a-z'\u2019])[a-z]+|[$€£¥%]", text) for form in (word, word.removesuffix("s"))
    }
    unit = (statement.unit or "").lower()
    own = [each for each in UNITS if {unit, unit.removesuffix("s")} & each]
    if own and any(words & each for each in UNITS) and not any(words & each for each in own):
        return False
    found = NUMBER.findall(statement.quote.lower())
    if not found or words & SMALL_NUMBERS or not re.fullmatch(r"-?\d+(?:\.\d+)?", statement.object):
        return True
    # A table's header may give the scale.
    above = {word for word in SCALES if len(word) > 2 and word in statement.under.lower()}
    return any(
        Decimal(digits.replace(",", "")).scaleb(SCALES.get(scale, 0)) == abs(Decimal(statement.object))
        for digits, word in found
        for scale in ("", word, *above)
    )


def _premise(statement: Statement) -> str:
    # The model cuts a long premise at its end, where the quote is.
    question = "".join(f"{turn.text[-300:]}\n" for turn in statement.earlier[-1:])
    return f"{statement.under[:500]}\n{question}{_last_sentences(statement.before)}{statement.quote}".lstrip()


def _last_sentences(before: str) -> str:
    """The quote's own sentence so far, and the one before it, for pronouns."""
    return ". ".join(before.split(". ")[-2:])
