"""What an answer is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, Self

from ledger.records.results import Citation

NO_EVIDENCE = "No evidence."
UNSUPPORTED = "[unsupported]"


@dataclass(frozen=True)
class Exhibit:
    """One piece of retrieved evidence: a fact, a passage, or a summary's finding.

    `said_on` is None where no date was stated. `notes` name the statements in it that do not simply hold.
    """

    kind: Literal["fact", "passage", "finding"]
    text: str
    citations: list[Citation]
    said_on: date | None = None
    source_id: str | None = None
    weight: float | None = None
    status: str | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sentence:
    """It is supported if it cites something that was retrieved. Whether that bears it out is not checked."""

    text: str
    citations: list[Citation]
    is_supported: bool


@dataclass(frozen=True)
class Answer:
    """With the status `evidence`, no model worded it, and its sentences are the best of the evidence."""

    status: Literal["answered", "evidence", "no evidence"]
    text: str
    sentences: list[Sentence]
    citations: list[Citation]
    evidence: list[Exhibit]
    model_usage: dict[str, int] = field(default_factory=dict)
    is_contested: bool = False

    @classmethod
    def of(cls, sentences: list[Sentence], evidence: list[Exhibit], model_usage: dict[str, int] | None = None) -> Self:
        """In the text, [1] is the first of `citations`."""
        if not any(each.is_supported for each in sentences):
            return cls("no evidence", NO_EVIDENCE, sentences, [], evidence, model_usage or {})
        citations = once_each(citation for each in sentences for citation in each.citations)
        numbers = {citation: number for number, citation in enumerate(citations, start=1)}
        marked = [
            f"{' '.join(each.text.split())} {''.join(f'[{numbers[c]}]' for c in each.citations) or UNSUPPORTED}"
            for each in sentences
        ]
        if model_usage is None:
            return cls("evidence", "\n".join(marked), sentences, citations, evidence)
        return cls("answered", " ".join(marked), sentences, citations, evidence, model_usage)


def once_each(citations: Iterable[Citation]) -> list[Citation]:
    return list(dict.fromkeys(citations))


def statement(subject: str, predicate: str, value: object, unit: str | None) -> str:
    return f"{subject} {predicate.lower().replace('_', ' ')} {value}{f' {unit}' if unit else ''}"
