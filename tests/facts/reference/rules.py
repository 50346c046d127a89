"""The fact rules in plain Python, sharing no code with the product. Slow on purpose: each claim meets each other one.

Everything here is about one subject and predicate. As in the rules, C is a claim that may be stopped, D the claim that
may stop it, and `at` the world time T. A comment that starts "Taken as" marks where the words allow two readings.
"""

import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from math import log, prod
from typing import NamedTuple

from tests.facts.reference.clauses import Clause
from tests.facts.reference.records import ALWAYS, DAY, NEVER, Claim, Value, as_end, end_of_period, grouped
from tests.facts.reference.runs import Run

# Terms


@dataclass(frozen=True, eq=False)
class Voice:
    """One run of a claim, read as a claim of its own; or the denial that its `valid_to` implies."""

    claim: Claim
    run: Run
    source: str
    witness: str
    strength: float
    by_reviewer: bool = False
    preference: int = 0  # later ones are higher
    is_firm: bool = False
    implied_by: Claim | None = None

    @property
    def observed_at(self):
        return self.run.observed.at

    @property
    def is_open(self):
        return not self.claim.valid_to

    @cached_property
    def start(self):
        if self.implied_by:
            return self.implied_by.window[1]
        return self.claim.window[0] if self.claim.valid_from else self.observed_at

    @cached_property
    def end(self):
        return self.claim.window[1]

    @property
    def starts_at_a_date(self):
        """At a valid_from or a valid_to."""
        return bool(self.claim.valid_from or self.implied_by)

    @property
    def has_stated_start(self):
        return self.starts_at_a_date or self.run.observed.is_stated

    @property
    def sightings(self):
        return [self.run.observed, *self.run.again]

    @cached_property
    def last_seen(self):
        """For TTL and age."""
        return max(each.at for each in self.sightings)

    @cached_property
    def stated_last_seen(self):
        if self.claim.stance == "began":
            return self.start
        return max((each.at for each in self.sightings if each.is_stated), default=ALWAYS)


def best_by_witness(voices, strength):
    witnesses = grouped(voices, lambda each: each.witness).values()
    Clause.SHARED_WITNESS(any(len({each.source for each in some}) > 1 for some in witnesses))
    return [max(map(strength, some)) for some in witnesses]


def support(voices, strength=lambda each: each.strength):
    return round(1 - prod(1 - best for best in best_by_witness(voices, strength)), 9)


def starts_later(d, c):
    """Asked only of contrary claims, so an implied denial is always the later one."""
    if d.implied_by or c.implied_by:
        return bool(d.implied_by)
    if d.start <= c.start:
        return False
    return not Clause.INSIDE_BARE_START(c.claim.valid_from and d.start < as_end(c.claim.valid_from))


def implied_denial(voice):
    # Taken as: it has no valid_from, and shares its claim's run and review, but not its preference.
    denial = replace(voice.claim, stance="denied", valid_from=None, valid_to=None)
    return replace(voice, claim=denial, implied_by=voice.claim, preference=0)


def are_contrary(a, b, predicate):
    if a.claim.is_denial == b.claim.is_denial:
        return not a.claim.is_denial and predicate.cardinality == "one" and a.claim.value != b.claim.value
    if a.claim.value != b.claim.value:
        return False
    denial, assertion = (a, b) if a.claim.is_denial else (b, a)
    if not denial.implied_by:
        return True
    return assertion.is_open and (
        Clause.END_DENIES_EARLIER_START(assertion.start < denial.start)
        or Clause.END_DENIES_OWN_WORD(
            assertion.source == denial.source
            and assertion.observed_at < denial.observed_at
            and not assertion.claim.valid_from
            and not denial.implied_by.valid_from
        )
    )


# Promotion


def pool(voice):
    return voice.claim.value, voice.claim.is_denial, voice.claim.scopes


def version_support(voice, voices):
    return support([each for each in voices if pool(each) == pool(voice) and each.claim.window == voice.claim.window])


def is_promoted(voice, counted, predicate):
    """`counted` are all that are neither rejected nor retracted."""
    since, until = voice.claim.window
    overlapping = [
        each for each in counted if pool(each) == pool(voice) and each.claim.window[0] < until and since < each.end
    ]
    if predicate.review or support(overlapping) < predicate.accept_at:
        return False
    Clause.POOLED(version_support(voice, counted) < predicate.accept_at)
    return True


def is_firm(voice, taken, predicate):
    # Taken as: judged on reading, from the claims that step 1 takes, and before it leaves any out.
    return version_support(voice, taken) >= predicate.accept_at or Clause.FIRM_BY_REVIEW(voice.by_reviewer)


# Step 1


def takes_back(later, voice):
    # Taken as: even if the later claim was itself taken back or dropped, and never by an implied denial.
    return (
        later.is_firm
        and later.source == voice.source
        and later.claim.value == voice.claim.value
        and later.observed_at > voice.observed_at
        and (restates(later, voice) or calls_off(later, voice))
    )


def restates(later, voice):
    if voice.is_open or later.claim.window[0] != voice.claim.window[0]:
        return False
    if later.claim.is_denial != voice.claim.is_denial:
        return False
    if later.is_open:
        return Clause.RESTATED_OPEN(later.claim.stance != "began" and later.observed_at >= voice.end)
    return Clause.RESTATED_END(later.end != voice.end)


def calls_off(later, voice):
    return Clause.CALLED_OFF(
        not voice.claim.is_denial
        and later.claim.is_denial
        and later.observed_at < voice.start
        and later.start <= voice.start < later.end
    )


# Step 2


def stops(c, voices, predicate, at):
    """The periods in which C does not count, as (from, until)."""
    periods = []
    for d in voices:
        if not are_contrary(c, d, predicate):
            continue
        until = NEVER if is_news(d, c) else d.end if is_own_word(d, c) else ALWAYS
        if d.start >= until or Clause.NOT_FIRM(not d.is_firm):
            continue
        # Taken as: a run must start while it counts, and its being dropped later does not close its window.
        if not Clause.DROPPED_BEFORE_START(d.run.dropped_at <= d.start):
            Clause.STAYS_STOPPED(d.run.dropped_at <= at < until)
            Clause.OWN_WORD_OVER(until <= at < c.end)
            periods.append((d.start, until))
    return periods


def is_news(d, c):
    if not (d.starts_at_a_date and starts_later(d, c)):
        return False
    if Clause.BOTH_CLOSED(not c.is_open and not d.is_open) or Clause.SEEN_SINCE(is_after_start(c.stated_last_seen, d)):
        return False
    if c.claim.stance == "began":
        Clause.SEEN_ONLY_BEGINNING(c.last_seen > d.start)
    else:
        Clause.SEEN_UNSTATED(c.stated_last_seen <= d.start < c.last_seen)
    return (Clause.NEWS_OF_AN_END if d.implied_by else Clause.NEWS)(True)


def is_after_start(seen, d):
    if seen <= d.start or d.implied_by:
        return seen > d.start
    # Taken as: 2 April is after 1 April, from its first instant on.
    if seen >= end_of_period(d.claim.valid_from) or Clause.SEEN_AFTER_REPORT(seen > d.observed_at):
        return True
    return not Clause.SEEN_INSIDE_BARE_START(True)


def is_own_word(d, c):
    if d.source != c.source or d.observed_at < c.observed_at:
        return False
    if d.observed_at == c.observed_at:
        replaces = Clause.OWN_WORD_AT_ONCE(starts_later(d, c))
    else:
        replaces = Clause.OWN_WORD_LATER(not starts_later(c, d)) or Clause.OWN_WORD_BACKDATED(
            not c.claim.valid_from and not Clause.REMINISCENCE(d.claim.stance == "began")
        )
    return replaces and not Clause.PUBLISHED_AGAIN(any(each.at > d.observed_at for each in c.run.again))


# Step 3


def holds_from(voice):
    # Taken as: where a run does not reach back, neither does the denial that it implies.
    if voice.run.reaches_back or (voice.implied_by or voice.claim).valid_from:
        return voice.claim.window[0]
    return voice.observed_at


def is_live(voice, stopped, predicate, at):
    ttl_days = voice.claim.ttl_days or predicate.ttl_days
    return voice.claim.window[0] <= at < voice.end and not (
        any(since <= at < until for since, until in stopped)
        or Clause.DROPPED(at >= voice.run.dropped_at)
        or Clause.NO_REACH_BACK(at < holds_from(voice))
        or Clause.DENIAL_NOT_STARTED(voice.claim.is_denial and at < voice.start)
        or Clause.EXPIRED(ttl_days and at >= voice.last_seen + ttl_days * DAY)
    )


def joins_its_side(voice, live, predicate):
    if not voice.implied_by:
        return True
    assertions = [each for each in live if each.claim.value == voice.claim.value and not each.claim.is_denial]
    if Clause.IMPLIED_KEPT_OUT(not all(are_contrary(voice, each, predicate) for each in assertions)):
        return False
    Clause.IMPLIED_JOINS(assertions)
    return True


def is_supported(voices, predicate):
    if support(voices) >= predicate.accept_at or Clause.KEPT_BY_REVIEW(any(each.by_reviewer for each in voices)):
        return True
    return not Clause.UNSUPPORTED(True)


# Step 4


class Side(NamedTuple):
    value: Value
    is_denial: bool
    voices: list
    has_started: bool
    score: float
    evidence: float


def age(voice, at):
    """In days, from the period that its source vouches for."""
    if voice.implied_by:
        return abs(at - voice.start) / DAY
    until = max(voice.start, voice.last_seen) if voice.is_open else voice.end
    return max(min(voice.start, until) - at, at - until, timedelta(0)) / DAY


def weigh(voices, predicate, at):
    def decayed(voice):
        return voice.strength * (0.5 ** (age(voice, at) / predicate.half_life_days) if predicate.half_life_days else 1)

    strengths = best_by_witness(voices, decayed)
    Clause.CAPPED(1 in strengths)
    return Side(
        voices[0].claim.value,
        voices[0].claim.is_denial,
        voices,
        has_started=any(each.start <= at for each in voices),
        score=support(voices, decayed),
        evidence=round(sum(-log(1 - min(strength, 0.999999)) for strength in strengths), 9),
    )


# Step 5


def rank(side, at):
    """Less is better."""
    preference = max(each.preference for each in side.voices)
    starts = [each.start for each in side.voices if each.has_stated_start]
    return {
        Clause.BY_PREFERENCE: not preference,
        Clause.BY_LATER_PREFERENCE: -preference,
        Clause.BY_HAVING_STARTED: not side.has_started,
        Clause.BY_EVIDENCE: -side.evidence,
        Clause.BY_NEAREST_START: min((abs(start - at) for start in starts), default=timedelta.max),
        Clause.BY_LAST_SEEN: NEVER - max(each.stated_last_seen for each in side.voices),
        Clause.BY_POLARITY: side.is_denial,
        # The rules leave 1 against "1" open, and one unit against another. Any fixed order will do.
        Clause.BY_TEXT: (side.value.text, side.value.json.startswith('"'), side.value.unit),
    }


def ranked(sides, predicate, at):
    sides = sorted(sides, key=lambda side: list(rank(side, at).values()))
    for one, other in pairwise(sides):
        if one.value == other.value or (predicate.cardinality == "one" and not one.is_denial and not other.is_denial):
            ours, theirs = rank(one, at), rank(other, at)
            next(clause for clause in ours if ours[clause] != theirs[clause])(True)
    return sides


def rivals_of(winner, others):
    rivals = [each for each in others if not Clause.NO_RIVAL_YET(winner.has_started and not each.has_started)]
    Clause.RIVAL(rivals)
    Clause.RIVAL_UNIT(any(each.value.json == winner.value.json != "" for each in rivals))
    return rivals


# Step 6


def belief(side, opposed):
    def m(each):
        return Decimal(each.evidence).exp() - 1  # too large for a float, from about fifty sources on

    # Unopposed, the formula gives the score too, except for the cap on a strength of 1.
    return float(m(side) / (1 + sum(map(m, [side, *opposed])))) if opposed else side.score


# Values


def qualifiers_of(voices):
    """(the qualifiers, whether any key was left out)"""

    def is_superseded(voice):
        later = [each for each in voices if each.start > voice.start]
        # Taken as: a source's latest is its claim with the latest start.
        return Clause.QUALIFIERS_BEFORE_VALID_FROM(any(each.claim.valid_from for each in later)) or (
            Clause.QUALIFIERS_BEFORE_OWN_LATEST(any(each.source == voice.source for each in later))
        )

    # Taken as: a claim that lacks a key does not differ on it.
    given = [each.claim.qualifiers for each in voices if each.claim.qualifiers and not is_superseded(each)]
    pairs = [pair for qualifiers in given for pair in qualifiers.items()]
    differing = {key for key, value in pairs for k, v in pairs if k == key and json.dumps(v) != json.dumps(value)}
    agreed = {key: value for key, value in pairs if key not in differing}
    return agreed or None, Clause.QUALIFIERS_DIFFER(bool(differing))


# The steps together


class Fact(NamedTuple):
    score: float
    support: float
    belief: float
    is_contested: bool
    claim_ids: list  # the latest start first, then the strongest
    valid_from: datetime | None
    valid_to: datetime | None
    qualifiers: dict | None


class Conflict(NamedTuple):
    status: str  # "conflict" or "denied"
    score: float
    winner: Value | None


def read(taken, predicate, at):
    """The facts and the conflicts, each by value. `taken` is what the first sentence of step 1 takes."""
    taken = [replace(each, is_firm=is_firm(each, taken, predicate)) for each in taken]
    voices = [each for each in taken if not any(takes_back(later, each) for later in taken)]
    voices += [implied_denial(each) for each in voices if not each.is_open and not each.claim.is_denial]

    stopped = {each: stops(each, voices, predicate, at) for each in voices}

    live = [each for each in voices if is_live(each, stopped[each], predicate, at)]
    joined = [each for each in live if joins_its_side(each, live, predicate)]
    sides = grouped(joined, lambda each: (each.claim.value, each.claim.is_denial)).values()
    sides = [weigh(side, predicate, at) for side in sides if is_supported(side, predicate)]
    sides = [side for side in sides if side.is_denial or not Clause.FADED(side.score < predicate.min_score)]

    denials, denied, rest = {}, [], []
    for side in ranked(sides, predicate, at):
        if side.is_denial:
            denials[side.value] = side
        else:
            (denied if Clause.DENIED(side.value in denials) else rest).append(side)
    winner = rest[0] if rest and predicate.cardinality == "one" else None
    rivals = rivals_of(winner, rest[1:]) if winner else []

    facts = {}
    for side in [winner] if winner else rest:
        denial = [denials[side.value]] if Clause.OUTRANKS_DENIAL(side.value in denials) else []
        facts[side.value] = fact_of(side, rivals + denial, stopped, at)
    conflicts = {
        side.value: Conflict(status, side.score, winner and winner.value)
        for status, losers in (("conflict", rivals), ("denied", denied))
        for side in losers
    }
    return facts, conflicts


def fact_of(side, opposed, stopped, at):
    voices = sorted(side.voices, key=lambda each: (NEVER - each.start, -each.strength, each.claim.id))
    since = min(map(holds_from, voices))
    until = max(min([each.end, *(start for start, _ in stopped[each] if start > at)]) for each in voices)
    qualifiers, do_qualifiers_differ = qualifiers_of(voices)
    return Fact(
        side.score,
        support(voices),
        belief(side, opposed),
        is_contested=bool(opposed) or do_qualifiers_differ,
        claim_ids=list(dict.fromkeys(each.claim.id for each in voices)),
        valid_from=None if since == ALWAYS else since,
        valid_to=None if until == NEVER else until,
        qualifiers=qualifiers,
    )
