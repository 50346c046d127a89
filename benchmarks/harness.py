"""What the speed benchmarks share: the peers' embedder, a worker process, and a stopwatch."""

import importlib.util
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from signal import SIGTERM, signal
from typing import Any, TypeVar

from ledger import Ledger
from ledger.jobs.workers import FACT_WORKERS

T = TypeVar("T")
# Long enough for any benchmark's workers.
PATIENCE = 7200
SEARCHABLE = (*FACT_WORKERS, "chunker", "index", "names", "embeddings")
# Each has a name, and a value for each of the things that are compared.
Figures = Iterator[tuple[str, Sequence[float]]]


@cache
def workload(peers: Path) -> Any:
    """The module that gives every system its data, questions and embedder."""
    spec = importlib.util.spec_from_file_location("workload", peers / "workload.py")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class NearFreeEmbedder:
    name = "words"

    def __init__(self, peers: Path) -> None:
        self._embed = workload(peers).embed
        self.dimensions: int = workload(peers).DIMENSIONS

    def embed(self, texts: list[str]) -> Any:
        return [self._embed(text) for text in texts]


@contextmanager
def worker_process(peers: Path | None, only: Sequence[str] = ()) -> Iterator[None]:
    """Workers as deployed: running before the work comes. With no `peers`, they have the real embedder."""
    command = [sys.executable, "-m", __name__, str(peers or ""), *only]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            process.stdout.readline()
            yield
        finally:
            process.terminate()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(call: Callable[[T], object], arguments: Iterable[T]) -> float:
    return 1000 * statistics.median(seconds(partial(call, each)) for each in arguments)


def times_ms(calls: Sequence[Callable[[T], object]], arguments: Sequence[Sequence[T]]) -> list[Sequence[float]]:
    """For each call, on its own arguments. They take turns, since a shared machine's speed drifts within seconds."""
    taken = [
        [1000 * seconds(partial(call, each)) for call, each in zip(calls, turn, strict=True)]
        for turn in zip(*arguments, strict=True)
    ]
    return list(zip(*taken, strict=True))


def medians_ms(calls: Sequence[Callable[[T], object]], arguments: Sequence[Sequence[T]]) -> list[float]:
    return [statistics.median(each) for each in times_ms(calls, arguments)]


def show(headings: Sequence[str], figures: Figures) -> None:
    print(f"{'':44}" + "".join(f"{each:>14}" for each in headings))
    for name, values in figures:
        ratio = f"  {values[-1] / values[0]:.2f} times" if len(values) > 1 and values[0] else ""
        print(f"{name:44}" + "".join(f"{each:14.2f}" for each in values) + ratio, flush=True)


def _work(peers: Path | None, only: Sequence[str]) -> None:
    stop = threading.Event()
    signal(SIGTERM, lambda *_: stop.set())
    with Ledger.connect(embedder=NearFreeEmbedder(peers) if peers else None) as db:
        db.work(tenant="nobody", only=only)
        print(flush=True)
        db.work(until_idle=False, only=only, stop=stop)


if __name__ == "__main__":
    _work(Path(sys.argv[1]) if sys.argv[1] else None, sys.argv[2:])
