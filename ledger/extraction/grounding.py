"""Which place a model's quote cites, when it stands in its chunk more than once."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

from ledger.extraction.replies import EventItem, Items, RelationItem
from ledger.text import Offsets
from ledger.text.haystack import Haystack

SENTENCE_BREAK = re.compile(r"[.!?;][\"')\u201d]?(?=\s)|[\u3002\uff01\uff1f\n]")
PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
MOST_PLACES = 200


def locate(haystack: Haystack, item: EventItem | RelationItem, items: Items) -> Offsets | None:
    """The span of an item's quote. The rest of the reply says whom else it could be about, in whatever order."""
    if isinstance(item, EventItem):
        subjects, dates, details = set(item.participants), [item.time], set()
        others = {name for each in items.events for name in each.participants}
    else:
        subjects, dates, details = {item.subject}, [item.valid_from, item.valid_to], {str(item.object)}
        kind = item.subject_type.casefold()
        others = {each.name for each in items.entities if each.type.casefold() == kind}
        others |= {
            each.subject for each in items.relations if each.subject_type.casefold() == kind or each.quote == item.quote
        }
    details |= {each for date in dates if date for each in (date, date[:4])}
    return place_of(haystack, item.quote, subjects, others - subjects - details, details)


def place_of(
    haystack: Haystack, quote: str, subjects: Collection[str], others: Collection[str], details: Iterable[str] = ()
) -> Offsets | None:
    """The place that is about these subjects, and not about the others whom it could be said of.

    If several are, it is the one whose sentence has most of the details, such as the claim's value and dates.
    """
    places = list(islice(haystack.places(quote), MOST_PLACES))
    if len(places) < 2:
        return places[0] if places else None
    own = _mentions(haystack, subjects, others)
    rivals = _mentions(haystack, others, subjects)
    # "Ada Crane" is not named by "Ada Crane Ltd".
    own = [each for each in own if not any(_within(each, other) and each != other for other in rivals)]
    rivals = [each for each in rivals if not any(_within(each, other) for other in own)]
    names_follow = all(start >= places[0][0] for start, _ in own + rivals)  # as signatures do
    told = [list(haystack.places(each)) for each in details]

    def rank(place: Offsets) -> tuple[object, ...]:
        sentence = _around(haystack.text, place, SENTENCE_BREAK)
        paragraph = _around(haystack.text, place, PARAGRAPH_BREAK)
        tie, distance = _tie(place, sentence, paragraph, own, rivals, names_follow)
        shown = [sum(any(_within(each, part) for each in spans) for spans in told) for part in (sentence, paragraph)]
        return max(tie, 2), -shown[0], -shown[1], tie, distance

    return min(places, key=rank)


def _tie(
    place: Offsets, sentence: Offsets, paragraph: Offsets, own: list[Offsets], rivals: list[Offsets], names_follow: bool
) -> tuple[int, int]:
    """How loosely a place is tied to its subject, where up to 2 leaves no doubt, and how far away the name is."""

    def has_rival(start: int, end: int) -> bool:
        return any(_within(each, (start, end)) and not _within(each, place) for each in rivals)

    start, end = place
    if any(_within(each, place) for each in own):
        return 0, 0
    before = max((last for first, last in own if first < start), default=None)
    after = min((first for first, _ in own if first >= start), default=None)
    ties = [(8 if has_rival(paragraph[0], start) else 7, 0)]
    if before is not None:
        if has_rival(before, start):
            tie = 6
        elif before > sentence[0]:
            tie = 0
        else:
            tie = 4 if has_rival(*(sentence if before > paragraph[0] else paragraph)) else 2
        ties.append((tie, start - before))
    if after is not None and not has_rival(sentence[0], after):
        tie = 1 if after < sentence[1] else 7 if after >= paragraph[1] else 3 if names_follow else 5
        ties.append((tie, after - end))
    return min(ties)


def _mentions(haystack: Haystack, names: Collection[str], others: Collection[str]) -> list[Offsets]:
    """Where these names stand: whole, or by a first or last word that none of the others has."""
    shared = {word for name in others for word in name.split()}
    parts = {word for name in names for word in name.split()[:1] + name.split()[-1:] if word.istitle()} - shared
    return [span for each in {*names, *parts} for span in haystack.places(each)]


def _around(text: str, place: Offsets, edge: re.Pattern[str]) -> Offsets:
    start = max((match.end() for match in edge.finditer(text, 0, place[0])), default=0)
    end = edge.search(text, place[1] - 1)
    return start, end.end() if end else len(text)


def _within(inner: Offsets, outer: Offsets) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
