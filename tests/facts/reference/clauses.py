"""A tally of the clauses that the model has applied, by which a run shows that it reached them all."""

from collections import Counter
from enum import Enum

TALLY = Counter()


class Clause(Enum):
    """`Clause.NEWS(condition)` gives the condition back, and counts it if it is true."""

    SHARED_WITNESS = "two sources of one group count once"
    POOLED = "accepted with the help of other windows"
    FIRM_BY_REVIEW = "firm only because a reviewer accepted it"
    INSIDE_BARE_START = "a start inside a bare year or month is not later"
    RESTATED_END = "restated with another end"
    RESTATED_OPEN = "restated with no end"
    CALLED_OFF = "called off"
    END_DENIES_EARLIER_START = "an end is contrary to what started before it"
    END_DENIES_OWN_WORD = "an end is contrary to what its source said earlier"
    NOT_FIRM = "a claim that is not firm stops nothing"
    DROPPED_BEFORE_START = "a run that was dropped before it started stops nothing"
    STAYS_STOPPED = "what a dropped run stopped stays stopped"
    NEWS = "news at a valid_from"
    NEWS_OF_AN_END = "news at a valid_to"
    BOTH_CLOSED = "no news between closed claims"
    SEEN_SINCE = "no news for what was seen since"
    SEEN_INSIDE_BARE_START = "a sighting inside a bare start does not hold off news"
    SEEN_AFTER_REPORT = "a bare start runs only to the report of it"
    SEEN_ONLY_BEGINNING = "a beginning is no sighting"
    SEEN_UNSTATED = "a time of recording does not hold off news"
    OWN_WORD_AT_ONCE = "own word, said at the same time"
    OWN_WORD_LATER = "own word, said later"
    OWN_WORD_BACKDATED = "own word, from before a claim with no valid_from"
    REMINISCENCE = "a beginning does not replace a claim with no valid_from"
    OWN_WORD_OVER = "own word lasts only for its window"
    PUBLISHED_AGAIN = "own word does not stop what was published again"
    EXPIRED = "a TTL has run out"
    DROPPED = "a run counts only until it is dropped"
    DENIAL_NOT_STARTED = "a denial counts only from its start"
    NO_REACH_BACK = "a run does not reach back"
    IMPLIED_JOINS = "an implied denial joins a side"
    IMPLIED_KEPT_OUT = "an implied denial is not contrary to every live assertion"
    UNSUPPORTED = "a side lacks support"
    KEPT_BY_REVIEW = "a reviewer keeps a side that lacks support"
    FADED = "a value scores under min_score"
    CAPPED = "a strength of 1 gives finite evidence"
    BY_PREFERENCE = "ranked by a preference"
    BY_LATER_PREFERENCE = "ranked by the later of two preferences"
    BY_HAVING_STARTED = "ranked by having started"
    BY_EVIDENCE = "ranked by evidence"
    BY_NEAREST_START = "ranked by the nearest stated start"
    BY_LAST_SEEN = "ranked by the stated last sighting"
    BY_POLARITY = "ranked assertion before denial"
    BY_TEXT = "ranked by the value's text"
    DENIED = "a value ranks below its denial"
    OUTRANKS_DENIAL = "a fact is contested by its denial"
    RIVAL = "a fact has a rival"
    RIVAL_UNIT = "a rival differs only in its unit"
    NO_RIVAL_YET = "a value that has not started is no rival yet"
    QUALIFIERS_BEFORE_VALID_FROM = "qualifiers from before another's valid_from"
    QUALIFIERS_BEFORE_OWN_LATEST = "qualifiers from before their source's latest"
    QUALIFIERS_DIFFER = "qualifiers differ"
    QUOTE_RETURNS = "a quote returns after a gap"
    SENTENCE_CHANGED = "a quote is in a changed sentence"
    WORDING_APPROVED = "a reviewer accepted a claim in a changed sentence"
    SPACING_CHANGED = "a sentence differs only in white space"
    NEW_ROW = "an earlier publication of a table lacked a row"

    def __call__(self, condition):
        if condition:
            TALLY[self] += 1
        return condition
