"""Search's results as evidence."""

from ledger.answers.results import Exhibit, statement
from ledger.records import times
from ledger.records.results import Citation, FoundFact, Passage

CITATIONS_OF_A_FACT = 3


def of_fact(fact: FoundFact) -> Exhibit:
    # No score: it decays by the second, and would keep the answer from being cached.
    window = "".join(
        f" {word} {times.bare(time, precision, word == 'until') or time.date().isoformat()}"
        for word, time, precision in (
            ("from", fact.valid_from, fact.valid_from_precision),
            ("until", fact.valid_to, fact.valid_to_precision),
        )
        if time
    )
    value = fact.object_name if fact.value is None else fact.value
    doubt = " (contested)" if fact.is_contested else ""
    text = f"{statement(fact.subject_name, fact.predicate, value, fact.unit)}{window}{doubt}."
    return Exhibit("fact", text, fact.evidence[:CITATIONS_OF_A_FACT])


def of_passage(passage: Passage, start: int = 0, end: int | None = None, lead: str | None = None) -> Exhibit:
    """The passage, or some of its characters, under its title, its context and what leads up to them."""
    quote = passage.text[start:end]
    first = passage.span_start + start
    citation = Citation(None, passage.document_id, passage.revision, first, first + len(quote), passage.page, quote)
    # A context is often a path of headings, which starts with the title and ends with the lead.
    headings = (passage.context or "").split(" > ")
    if lead in (headings[-1], passage.title):
        lead = None
    text = "\n".join(filter(None, (passage.context, lead, quote)))
    is_titled = passage.title and passage.title != headings[0]
    return Exhibit("passage", f"{passage.title}: {text}" if is_titled else text, [citation])
