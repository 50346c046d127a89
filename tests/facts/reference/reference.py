"""The fact rules in plain Python, sharing no code with the product. Slow on purpose: nothing is cached or indexed.

A `Model` is one tenant at one ledger time. To read the past, keep a copy.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import combinations
from math import prod
from typing import NamedTuple

ALWAYS, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
DAY = timedelta(days=1)
DEFAULT_WEIGHT = 0.8


def first_instant(time):
    return datetime.fromisoformat(time + {4: "-01-01", 7: "-01"}.get(len(time), "")).replace(tzinfo=UTC)


def as_end(time):
    """A bare year or month runs through that year or month. Any other time is the end itself."""
    start = first_instant(time)
    days_into_next = {4: 366, 7: 31}.get(len(time))
    return (start + days_into_next * DAY).replace(day=1) if days_into_next else start


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


class Value(NamedTuple):
    """The JSON keeps 1, "1" and true apart, which Python would not."""

    text: str
    json: str  # empty for an entity

    @classmethod
    def of(cls, object_id, value):
        if object_id is not None:
            return cls(object_id, "")
        return cls(value if isinstance(value, str) else json.dumps(value), json.dumps(value))

    @property
    def is_entity(self):
        return not self.json


@dataclass(frozen=True)
class Rules:
    cardinality: str = "many"
    ttl_days: float | None = None
    half_life_days: float | None = None
    min_score: float = 0
    accept_at: float = 0.5
    review: bool = False
    aliases: tuple = ()


class Publication(NamedTuple):
    at: datetime
    is_dated: bool
    text: str


@dataclass
class Document:
    source: str
    scopes: frozenset
    publications: list = field(default_factory=list)


@dataclass(frozen=True)
class Claim:
    """Times are as the writer spelled them. `revision` is the text itself, and `scopes` include the document's."""

    id: str
    subject: str
    predicate: str
    value: Value
    document: str
    revision: str
    quote: str
    extractor: str
    scopes: frozenset
    valid_from: str | None = None
    valid_to: str | None = None
    observed_at: str | None = None
    confidence: float = 1
    ttl_days: float | None = None
    qualifiers: dict | None = None

    @property
    def window(self):
        return (
            first_instant(self.valid_from) if self.valid_from else ALWAYS,
            as_end(self.valid_to) if self.valid_to else NEVER,
        )


class Standing(NamedTuple):
    state: str = "candidate"
    by_reviewer: bool = False


class Merge(NamedTuple):
    entity: str
    into: str
    scopes: frozenset


class Review(NamedTuple):
    claim_id: str
    verdict: str
    earlier_claims: frozenset


@dataclass(frozen=True)
class Known:
    """A claim, with all that the ledger adds to it."""

    claim: Claim
    source: str
    strength: float
    start: datetime
    last_seen: datetime
    last_stated: datetime | None
    outdated_at: datetime
    end: datetime


class Fact(NamedTuple):
    score: float
    support: float
    claim_ids: list
    valid_from: datetime | None
    valid_to: datetime | None
    qualifiers: dict | None


def within(kind, name, scopes):
    """A target in every set of scopes that a holder of these can see."""
    return {(kind, name, frozenset(some)) for n in range(len(scopes)) for some in combinations(scopes, n + 1)}


class Model:
    def __init__(self):
        self.weights = {}
        self.vocabularies = {}
        self.documents = {}
        self.claims = {}
        self.observations = {}
        self.standings = {}
        self.reviews = []
        self.withdrawn = set()  # of a kind, a name, and a set of scopes in which it is withdrawn
        self.merges = []

    # Writing

    def set_vocabulary(self, version, is_open, predicates):
        self.vocabularies.setdefault(version, (is_open, {name: Rules(**rules) for name, rules in predicates.items()}))

    def takes_document(self, document_id, source, scopes):
        scopes = frozenset(scopes)
        return self.withdrawn.isdisjoint({("document", document_id, scopes), ("source", source, scopes)})

    def is_withdrawn(self, claim):
        return not self.withdrawn.isdisjoint(self.origins(claim))

    def is_news(self, document_id, text, published_at):
        """Whether this would add a publication."""
        publications = self.documents[document_id].publications if document_id in self.documents else []
        if published_at is None:
            return not publications or publications[-1].text != text
        return [each.text for each in publications if each.at == first_instant(published_at)][-1:] != [text]

    def publish(self, document_id, source, scopes, publication):
        document = self.documents.setdefault(document_id, Document(source, frozenset(scopes)))
        # The sort is stable, so arrival breaks ties.
        document.publications = sorted([*document.publications, publication], key=lambda each: each.at)

    def append(self, claim):
        self.claims[claim.id] = claim
        self.standings[claim.id] = Standing()
        # A claim is never updated, so its default is the first publication that is known when it arrives.
        first = next(each for each in self.documents[claim.document].publications if each.text == claim.revision)
        stated = claim.observed_at and Publication(first_instant(claim.observed_at), True, claim.revision)
        self.observations[claim.id] = stated or first

    def review(self, claim_id, verdict):
        self.reviews.append(Review(claim_id, verdict, frozenset(self.claims)))
        for claim in self.claims.values():
            ruling = self.statement(claim) == self.statement(self.claims[claim_id]) and self.ruling(claim)
            if ruling and ruling.by_reviewer:
                self.standings[claim.id] = ruling

    def retract(self, kind, name, scopes):
        self._withdraw(self.withdrawn | within(kind, name, scopes))

    def reinstate(self, kind, name, scopes):
        self._withdraw(self.withdrawn - within(kind, name, scopes))

    def _withdraw(self, withdrawn):
        changed, self.withdrawn = self.withdrawn ^ withdrawn, withdrawn
        for claim in self.claims.values():
            if changed & self.origins(claim):
                self.standings[claim.id] = self.ruling(claim) or Standing()

    def merge(self, entity, into, scopes):
        """False if it is refused: an entity that hangs under another cannot move."""
        if self.canonical(entity, scopes) != self.canonical(into, scopes):
            if entity in self.parents(scopes):
                return False
            self.merges.append(Merge(entity, self.canonical(into, scopes), frozenset(scopes)))
        return True

    def unmerge(self, entity, scopes):
        """Takes out whichever merge joins it to its parent, until none does."""
        parent = self.parents(scopes)[entity]
        for merge in list(self.merges):
            parents = parents_after(self.merges[: self.merges.index(merge) + 1], scopes)
            if root(parents, entity) == root(parents, parent):
                self.merges.remove(merge)

    def work(self):
        for claims in grouped(self.claims.values(), self.version).values():
            rules = self.meaning(claims[0].predicate)[1]
            rulings = {each.id: self.ruling(each) for each in claims}
            counted = [self.known(each) for each in claims if rulings[each.id] in (None, Standing("accepted", True))]
            is_enough = support((each.source, each.strength) for each in counted) >= rules.accept_at
            state = "accepted" if is_enough and not rules.review else "candidate"
            for claim in claims:
                self.standings[claim.id] = rulings[claim.id] or Standing(state)

    # What the ledger knows of one claim

    def meaning(self, predicate):
        """Its canonical name, its rules, and whether the vocabulary lets it pass."""
        is_open, predicates = [(True, {}), *self.vocabularies.values()][-1]
        for name, rules in predicates.items():
            if predicate == name or predicate in rules.aliases:
                return name, rules, True
        return predicate, Rules(), is_open

    def parents(self, scopes):
        return parents_after(self.merges, scopes)

    def canonical(self, entity, scopes):
        return root(self.parents(scopes), entity)

    def resolved(self, claim, scopes):
        value = Value.of(self.canonical(claim.value.text, scopes), None) if claim.value.is_entity else claim.value
        return replace(claim, subject=self.canonical(claim.subject, scopes), value=value)

    def version(self, claim):
        claim = self.resolved(claim, claim.scopes)
        return claim.subject, self.meaning(claim.predicate)[0], claim.value, claim.window, claim.scopes

    def statement(self, claim):
        return self.version(claim), claim.document

    def origins(self, claim):
        """Each with the scopes that it takes to withdraw the claim that way."""
        document = self.documents[claim.document]
        return {
            ("claim", claim.id, claim.scopes),
            ("document", claim.document, document.scopes),
            ("source", document.source, document.scopes),
            ("extractor", claim.extractor, claim.scopes),
        }

    def ruling(self, claim):
        """What is forced whatever the support: by a withdrawal, else a reviewer, else the vocabulary."""
        if self.is_withdrawn(claim):
            return Standing("retracted")
        own = [each for each in self.reviews if each.claim_id == claim.id]
        alike = [each for each in self.reviews if self.statement(self.claims[each.claim_id]) == self.statement(claim)]
        reviews = own or (alike if alike and claim.id not in alike[0].earlier_claims else [])
        if reviews:
            return Standing(reviews[-1].verdict, by_reviewer=True)
        return None if self.meaning(claim.predicate)[2] else Standing("rejected")

    def weight(self, claim):
        return self.weights.get(self.documents[claim.document].source, DEFAULT_WEIGHT)

    def known(self, claim, scopes=()):
        document = self.documents[claim.document]
        first = [each.text for each in document.publications].index(claim.revision)
        since = document.publications[first:]
        last = max(n for n, each in enumerate(since) if claim.quote in each.text)
        observed = self.observations[claim.id]
        sightings = [observed, *(each for each in since[1:] if claim.quote in each.text)]
        return Known(
            self.resolved(claim, scopes),
            document.source,
            strength=round(claim.confidence * self.weight(claim), 12),
            start=first_instant(claim.valid_from) if claim.valid_from else observed.at,
            last_seen=max(each.at for each in sightings),
            last_stated=max((each.at for each in sightings if each.is_dated), default=None),
            outdated_at=since[last + 1].at if since[last + 1 :] else NEVER,
            end=claim.window[1],
        )

    # Reading

    def states(self, scopes):
        def state(claim):
            state = self.standings[claim.id].state
            return "outdated" if state == "accepted" and self.known(claim).outdated_at != NEVER else state

        return {claim.id: state(claim) for claim in self.claims.values() if claim.scopes <= set(scopes)}

    def read(self, scopes, at, min_weight=0):
        """The facts and the conflicts, each by (subject, predicate, value)."""
        taken = [  # Rule 1
            self.known(claim, scopes)
            for claim in self.claims.values()
            if self.standings[claim.id].state == "accepted"
            and claim.scopes <= set(scopes)
            and self.weight(claim) >= min_weight
        ]
        facts, conflicts = {}, {}
        topics = grouped(taken, lambda each: (each.claim.subject, self.meaning(each.claim.predicate)[0]))
        for (subject, predicate), claims in topics.items():
            rules = self.meaning(predicate)[1]
            ended = [replace(each, end=end_of(each, claims, rules)) for each in claims]
            live = grouped((each for each in ended if is_live(each, rules, at)), lambda each: each.claim.value)
            judged = [self._judge(value, of_value, rules, at) for value, of_value in live.items()]
            for place, (_, value, fact) in enumerate(sorted(filter(None, judged))):  # Rule 5
                (conflicts if place and rules.cardinality == "one" else facts)[subject, predicate, value] = fact
        return facts, conflicts

    def _judge(self, value, live, rules, at):
        """(rank, value, fact), or None if rule 3 or 4 drops the value."""
        left = support((each.source, each.strength) for each in live)
        if left < rules.accept_at and not any(self.standings[each.claim.id].by_reviewer for each in live):
            return None
        score = support((each.source, each.strength * decay(each, rules, at)) for each in live)
        if score < rules.min_score:
            return None
        rank = (all(each.start > at for each in live), -score, min(age(each, at) for each in live))
        # The rules leave 1 against "1" open. Any fixed order will do; this is the product's.
        rank += (value.text, value.json.startswith('"'))
        live = sorted(live, key=lambda each: (NEVER - each.start, -each.strength, each.claim.id))
        since, until = min(each.claim.window[0] for each in live), max(each.end for each in live)
        window = (None if since == ALWAYS else since, None if until == NEVER else until)
        return rank, value, Fact(score, left, [each.claim.id for each in live], *window, live[0].claim.qualifiers)


def parents_after(merges, scopes):
    parents = {}
    for merge in merges:
        if merge.scopes <= set(scopes) and root(parents, merge.entity) != root(parents, merge.into):
            parents[root(parents, merge.entity)] = root(parents, merge.into)
    return parents


def root(parents, entity):
    return root(parents, parents[entity]) if entity in parents else entity


def support(strengths):
    """Of (source, strength) pairs."""
    by_source = grouped(strengths, lambda pair: pair[0]).values()
    return round(1 - prod(1 - max(strength for _, strength in pairs) for pairs in by_source), 9)


def end_of(known, others, rules):
    """Rule 2."""
    if known.claim.valid_to:
        return known.end
    ends = [(ending(known, other, rules), other) for other in others if not only_competes(other, known)]
    return min((end for end, other in ends if known.start < end < other.outdated_at), default=NEVER)


def ending(known, other, rules):
    if other.claim.value == known.claim.value:
        return other.claim.window[1]
    if rules.cardinality != "one":
        return NEVER
    if other.claim.valid_from:
        is_inside_start = known.claim.valid_from and other.start < as_end(known.claim.valid_from)
        return NEVER if is_inside_start else other.start
    return other.start if other.source == known.source else NEVER


def only_competes(other, known):
    is_earlier = other.last_stated and known.last_stated and other.last_stated < known.last_stated
    return is_earlier and other.strength < known.strength


def is_live(known, rules, at):
    """Rule 3."""
    ttl_days = known.claim.ttl_days or rules.ttl_days
    until = min(known.end, known.outdated_at)
    return known.claim.window[0] <= at < until and (ttl_days is None or at < known.last_seen + ttl_days * DAY)


def age(known, at):
    """Rule 4, in days."""
    until = known.end if known.claim.valid_to else max(known.start, known.last_seen)
    return max(min(known.start, until) - at, at - until, timedelta(0)) / DAY


def decay(known, rules, at):
    return 0.5 ** (age(known, at) / rules.half_life_days) if rules.half_life_days else 1
