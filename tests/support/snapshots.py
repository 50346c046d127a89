"""Monthly files of one table, each saved another way, and the facts that they should give."""

import csv
import random
from datetime import date

from ledger.writing import documents
from tests.support.narrow import ROWS_READ

MONTHS = ["2024-01-01", "2024-02-01", "2024-03-01"]
SPELLINGS = [(",", "%Y-%m-%d"), (";", "%d.%m.%Y"), ("\t", "%d %b %Y")]


def monthly(size, seed=1, sources=("",)):
    """For each month, a map from subject to value and source. About 3% change, and some that went come back."""
    rng = random.Random(seed)
    months = [{f"firm:{n}": (f"tier {rng.randrange(9)}", rng.choice(sources)) for n in range(size)}]
    for number in (1, 2):
        rows = dict(months[-1])
        chosen = rng.sample(sorted(rows), max(size // 50, 4))
        for subject in chosen[::2]:
            del rows[subject]
        for subject in chosen[1::2]:
            rows[subject] = (f"tier {10 * number + rng.randrange(9)}", rows[subject][1])
        rows |= {f"firm:{number}-{n}": ("tier 1", rng.choice(sources)) for n in range(size // 100)}
        earlier = sorted(months[0].items() - months[-1].items())
        months.append(rows | dict(earlier[::2]))
    return months


def save(path, rows, month):
    """Shuffled, with that month's delimiter and spelling of dates. Load it with dates="day-first"."""
    delimiter, spelling = SPELLINGS[month]
    lines = [
        [subject, "TIER", value, source, date(2999, 2, 3).strftime(spelling), "main"]
        for subject, (value, source) in rows.items()
    ]
    random.Random(month).shuffle(lines)
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [["subject", "predicate", "value", "source", "valid_to", "qualifiers.list"], *lines]
        )
    return path


def decisions(repo):
    return sum(each.kind == "decision" for each in repo.feed(limit=10_000))


def rows_read_by_publishing(monkeypatch):
    """A list that gains a number for each call that publishes, which is all that a load holds the `decide` lock for."""
    read, send = [], documents.send

    def counted(call, transaction, rows):
        before = transaction.run(ROWS_READ).scalar()
        outcomes = list(send(call, transaction, rows))
        read.append(int(transaction.run(ROWS_READ).scalar() - before))
        return outcomes

    monkeypatch.setattr(documents, "send", counted)
    return read
