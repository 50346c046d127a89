"""Sources that publish nearly the same text."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from ledger.db.database import Transaction
from ledger.text import name_keys
from ledger.weighing.contests import Saying
from ledger.weighing.results import Copying

LONGEST_COMPARED = 20_000
TEXTS_AT_A_TIME = 200
# Independent writers do arrive at the same short sentence.
FEWEST_WORDS = 30
PHRASE = 4
SKETCH = 64
NEARLY_THE_SAME = 0.6
NEIGHBOURS = 4

Sketch = Sequence[int]


class Texts:
    """Only texts that back the same value are compared, since only there could a copy count twice."""

    def __init__(self) -> None:
        self._sources: dict[int, str] = {}
        self._camps: set[frozenset[int]] = set()

    def add(self, statements: Sequence[Saying]) -> None:
        """Those of one fact."""
        camps: dict[tuple[str, bool], set[int]] = defaultdict(set)
        for each in statements:
            if each.revision_no is not None:
                self._sources[each.revision_no] = each.source_id
                camps[each.value, each.is_denial].add(each.revision_no)
        self._camps |= {frozenset(camp) for camp in camps.values() if len({self._sources[n] for n in camp}) > 1}

    def copying(self, transaction: Transaction) -> Iterator[Copying]:
        """A source is tied to one larger source at most, so that one reprint does not join two papers."""
        sketches = _sketches(transaction, sorted({n for camp in self._camps for n in camp}))
        published: dict[str, int] = defaultdict(int)
        for source_id in self._sources.values():
            published[source_id] += 1

        def rank(source_id: str) -> tuple[int, str]:
            return -published[source_id], source_id

        copied: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for pair in self._pairs(sketches):
            first, second = sorted(pair, key=lambda n: rank(self._sources[n]))
            if _resemblance(sketches[first], sketches[second]) >= NEARLY_THE_SAME:
                copied[self._sources[second]][self._sources[first]].add(second)
        for source_id, origins in sorted(copied.items()):
            origin = min(origins, key=lambda each: (-len(origins[each]), rank(each)))
            if 2 * len(origins[origin]) > published[source_id]:
                yield Copying(source_id, origin, "text", len(origins[origin]), published[source_id])

    def _pairs(self, sketches: dict[int, Sketch]) -> set[tuple[int, int]]:
        """All of a small camp. In a large one, a text meets the first few that share one of its lowest hashes."""
        pairs: set[tuple[int, int]] = set()
        for camp in self._camps:
            texts = sorted(n for n in camp if n in sketches)
            if len(texts) <= 2 * NEIGHBOURS:
                pairs.update(combinations(texts, 2))
                continue
            sharing = defaultdict(list)
            for n in texts:
                for phrase in sketches[n][:NEIGHBOURS]:
                    sharing[phrase].append(n)
            for alike in sharing.values():
                pairs.update((a, b) for place, b in enumerate(alike) for a in alike[: min(place, NEIGHBOURS)])
        return {(a, b) for a, b in pairs if self._sources[a] != self._sources[b]}


def _sketches(transaction: Transaction, revision_nos: list[int]) -> dict[int, Sketch]:
    """The lowest hashes of each text's phrases, which are a fair sample of them."""
    found: dict[int, Sketch] = {}
    for start in range(0, len(revision_nos), TEXTS_AT_A_TIME):
        for revision_no, text in transaction.run(
            "select * from ledger_data.texts_to_compare(%s::bigint[], %s::integer)",
            *(revision_nos[start : start + TEXTS_AT_A_TIME], LONGEST_COMPARED),
        ):
            words = name_keys.words(text.casefold())
            if len(words) >= FEWEST_WORDS:
                phrases = (" ".join(words[n : n + PHRASE]) for n in range(len(words) - PHRASE + 1))
                found[revision_no] = sorted({zlib.crc32(each.encode()) for each in phrases})[:SKETCH]
    return found


def _resemblance(a: Sketch, b: Sketch) -> float:
    """The share of their phrases that both have."""
    sample = sorted({*a, *b})[:SKETCH]
    return len(set(sample).intersection(a, b)) / len(sample)
