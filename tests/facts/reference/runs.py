"""Which publications of a document hold a claim's quote, and the runs that they make."""

import re
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from tests.facts.reference.clauses import Clause
from tests.facts.reference.records import NEVER, TABLE, Publication, first_instant


class Run(NamedTuple):
    observed: Publication
    again: list  # its publications after the first
    dropped_at: datetime
    reaches_back: bool


def squeezed(text):
    return " ".join(text.split())


def sentences(text):
    """Enough for the plain texts that the tests write."""
    return re.split(r"(?<=[.!?]) ", squeezed(text))


def holds(text, claim, approved):
    if claim.extractor == TABLE:
        return claim.quote in text.splitlines()
    own, *reworded = (
        next(each for each in sentences(wording) if squeezed(claim.quote) in each)
        for wording in [claim.revision, *approved]
        if claim.quote in wording
    )
    if own in sentences(text):
        Clause.SPACING_CHANGED(own not in text)
        return True
    if Clause.WORDING_APPROVED(any(each in sentences(text) for each in reworded)):
        return True
    Clause.SENTENCE_CHANGED(claim.quote in text)
    return False


def runs_of(claim, publications, approved):
    """From the earliest publication of the claim's revision on. `publications` are in order of time.

    `approved` are the texts that the document showed when a reviewer accepted it as outdated. Their sentences count.
    """
    first = [each.text for each in publications].index(claim.revision)
    stretches = [
        list(some) for _, some in groupby(publications[first:], lambda each: holds(each.text, claim, approved))
    ]
    # The first stretch holds the quote, so each of the held ones is followed by the gap that ends it, if any.
    held, gaps = stretches[::2], stretches[1::2]
    runs = [
        Run(shown[0], shown[1:], gaps[n][0].at if gaps[n:] else NEVER, reaches_back=False)
        for n, shown in enumerate(held)
    ]
    Clause.QUOTE_RETURNS(runs[1:])

    is_new_row = claim.extractor == TABLE and not all(
        holds(each.text, claim, approved) for each in publications[:first]
    )
    runs[0] = runs[0]._replace(reaches_back=not Clause.NEW_ROW(is_new_row))
    if claim.observed_at:
        runs[0] = runs[0]._replace(observed=Publication(first_instant(claim.observed_at), True, claim.revision))
    return runs
