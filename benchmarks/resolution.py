"""What it costs to index and resolve made-up extracted names, at each size.

Usage: python -m benchmarks.resolution SIZE...
"""

import json
import random
import sys
import time

import psycopg

from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository
from ledger.embedded import databases

SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]
COMMON_WORDS = ["Group", "Holdings", "Bank", "Ltd", "Shipping"]


def names(count: int) -> list[str]:
    """Each has a common word. One in ten is another's in capitals, and one in ten is another's with a slip."""
    chance = random.Random(0)
    made: list[str] = []
    for n in range(count):
        words = ["".join(chance.choices(SYLLABLES, k=3)).title() for _ in range(2)]
        if n % 10 == 4:
            made.append(made[-1].upper())
        elif n % 10 == 9:
            made.append(made[-1][:3] + made[-1][4:])
        else:
            made.append(" ".join([*words, chance.choice(COMMON_WORDS)]))
    return made


def mention(repo: Repository, given: list[str]) -> None:
    """Writes them as the extract worker would, which takes no model."""
    repo.add_document("names", "Names.", source_id="made-up")
    origin = {"type": "company", "source_document_id": "names", "extractor_version": "made-up"}
    rows = json.dumps([{"entity_id": f"ent_{n}", "name": name, **origin} for n, name in enumerate(given)])
    repo._session.write(lambda each: each.run("select ledger_data.add_entities(%s::jsonb, null, null)", rows))


def rows_read(admin_url: str) -> int:
    """From all the tables and indexes of a database. Other connections report theirs on closing, so it waits."""
    others = "select from pg_stat_activity where datname = current_database() and backend_type = 'client backend'"
    with psycopg.connect(admin_url, autocommit=True) as connection:
        while connection.execute(others).rowcount > 1:
            time.sleep(0.05)
        [(count,)] = connection.execute(
            "select (select sum(seq_tup_read) from pg_stat_user_tables) + sum(idx_tup_read) from pg_stat_user_indexes"
        )
    return int(count)


def main(sizes: list[int]) -> None:
    for size in sizes:
        with scratch_server() as server:
            with Ledger.connect() as db:
                mention(db.repository(scopes=["default"]), names(size))
                db.work(only=["validate", "promote", "project", "embed"])
                for worker in ("names", "embed_names", "resolve"):
                    start = time.perf_counter()
                    if failures := db.work(only=[worker]).failures:
                        raise SystemExit(failures[0])
                    print(f"{size:,} names, {worker}: {time.perf_counter() - start:.1f} s", flush=True)
                [made] = db.sql(
                    "select (select count(*) from ledger.merges) as merges, count(*) from ledger.merge_proposals"
                )
            rows = rows_read(server.url(database=databases.DATABASE))
            print(f"{made['merges']:,} merges, {made['count']:,} proposals, {rows:,} rows read")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]])
