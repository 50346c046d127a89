"""What HTTP adds to a lone read, and how `ledger serve` stands up to many clients on loopback.

Usage: python -m benchmarks.serving FOLDER PEERS [--clients N] [--seconds N]
"""

import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import click

from benchmarks.compare import new_claim
from benchmarks.harness import PATIENCE, times_ms, workload
from benchmarks.scratch import scratch_server
from ledger import Ledger
from ledger.records import exact

# The reads, each with the name of its one argument, and the shares of a client's requests.
READS = {"facts": "subject", "neighbours": "entity_id", "why": "subject", "search": "query"}
MIX = {"facts": 40, "neighbours": 25, "why": 20, "search": 10, "append": 5}


class Client:
    """On one connection, with the standard library's client, which adds least time of its own."""

    def __init__(self, url: str, token: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
        self._headers = {"Authorization": f"Bearer {token}"}

    def read(self, name: str, argument: str) -> int:
        return self._send("GET", f"/v1/{name}?{urlencode({READS[name]: argument})}")

    def write(self, name: str, **arguments: object) -> int:
        return self._send("POST", f"/v1/{name}", exact.dumps(arguments))

    def close(self) -> None:
        self._connection.close()

    def _send(self, method: str, address: str, body: str | None = None) -> int:
        self._connection.request(method, address, body and body.encode(), self._headers)
        response = self._connection.getresponse()
        json.loads(response.read())
        return response.status


@contextmanager
def _serving() -> Iterator[str]:
    command = [sys.executable, "-m", "ledger", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


def _arguments(work: Any, name: str) -> list[str]:
    return list(work.questions if name == "search" else work.subjects)


def _crowd_member(url: str, token: str, work: Any, until: float, number: int) -> list[tuple[str, int, float]]:
    chance = random.Random(number)
    done: list[tuple[str, int, float]] = []
    with closing(Client(url, token)) as client:
        while (start := time.monotonic()) < until:
            [name] = chance.choices(list(MIX), list(MIX.values()))
            if name == "append":
                claim = new_claim(work.documents[0]["document_id"], number * 1_000_000 + len(done))
                status = client.write(name, records=[claim])
            else:
                status = client.read(name, chance.choice(_arguments(work, name)))
            done.append((name, status, time.monotonic() - start))
    return done


@click.command()
@click.argument("folder", type=Path)
@click.argument("peers", type=Path)
@click.option("--clients", default=32)
@click.option("--seconds", default=60.0)
def main(folder: Path, peers: Path, clients: int, seconds: float) -> None:
    work = workload(peers).Workload(folder)
    with scratch_server(), Ledger.connect() as db:
        repo = db.repository(scopes=["default"])
        repo.load(folder)
        db.work()
        token = db.add_token("benchmark", ["default"], role="writer")
        with _serving() as url:
            print(f"{'A lone read, median ms':28}{'Repository':>12}{'HTTP':>12}{'Added':>12}")
            with closing(Client(url, token)) as client:
                for name in READS:
                    direct, served = times_ms(
                        [getattr(repo, name), partial(client.read, name)], [_arguments(work, name)] * 2
                    )
                    # For each argument, since searches differ from each other by far more than HTTP adds.
                    added = [over_http - own for own, over_http in zip(direct, served, strict=True)]
                    medians = "".join(f"{statistics.median(each):12.2f}" for each in (direct, served, added))
                    print(f"{name:28}{medians}", flush=True)
            with ThreadPoolExecutor(clients) as pool:
                member = partial(_crowd_member, url, token, work, time.monotonic() + seconds)
                done = [each for requests in pool.map(member, range(clients)) for each in requests]
    statuses = Counter(status for _, status, _ in done)
    print(
        f"{clients} clients for {seconds:g} s: {len(done) / seconds:,.0f} requests a second, statuses {dict(statuses)}"
    )
    taken = defaultdict(list)
    for name, _, duration in done:
        taken[name].append(1000 * duration)
    for name, each in taken.items():
        print(f"{name:28}median {statistics.median(each):6.0f} ms, 99% {statistics.quantiles(each, n=100)[-1]:6.0f} ms")
    if set(statuses) != {200}:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
