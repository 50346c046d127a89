"""The same API for asyncio. Each call runs the synchronous core in a thread, so none blocks the event loop."""

import asyncio
import contextvars
import functools
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import TracebackType
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, cast

from sqlalchemy import Connection, Engine

from ledger.client import Ledger
from ledger.db.async_bridge import Bridge, taking_turns
from ledger.errors import InvalidInput
from ledger.flows import Flow
from ledger.jobs import waiting
from ledger.jobs.runner import WorkReport
from ledger.models.embedding import Embedder, model_name
from ledger.records.caller import ALL_SCOPES, DEFAULT, AllScopes
from ledger.repository import Repository

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection, AsyncSession

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")

# Our own, since asyncio's few would all be taken by calls that wait for a model.
_threads = ThreadPoolExecutor(64, "ledger")
# For what those calls may be waiting for: the workers, and a caller's transaction, which can hold locks.
_threads_without_queue = ThreadPoolExecutor(sys.maxsize, "ledger-unqueued")


def _in_thread(work: Callable[[], T], threads: ThreadPoolExecutor = _threads) -> "asyncio.Future[T]":
    return asyncio.get_running_loop().run_in_executor(threads, contextvars.copy_context().run, work)


async def _to_the_end(running: "asyncio.Future[T]", on_cancel: Callable[[], None] = lambda: None) -> T:
    """If cancelled, it still waits for the thread, which is using something of the caller's."""
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        on_cancel()
        ended = asyncio.gather(running, return_exceptions=True)
        # AnyIO, and so Starlette, cancels again at every await.
        while not ended.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([ended])
        raise


class _Wrapper(Generic[S]):
    def __init__(self, sync: S) -> None:
        self.sync = sync

    def _run(self, work: Callable[[S], T]) -> Awaitable[T]:
        return _in_thread(lambda: work(self.sync))


def _awaitable(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def run(self: _Wrapper[S], /, *arguments: P.args, **options: P.kwargs) -> T:
        return await self._run(lambda sync: method(sync, *arguments, **options))

    return run


class AsyncRepository(_Wrapper[Repository]):
    """Made by `AsyncLedger.repository`. Cancelling a call does not stop it: a write may still commit."""

    add_document = _awaitable(Repository.add_document)
    add_documents = _awaitable(Repository.add_documents)
    add_messages = _awaitable(Repository.add_messages)
    append = _awaitable(Repository.append)
    add_entities = _awaitable(Repository.add_entities)
    record_event = _awaitable(Repository.record_event)
    remember = _awaitable(Repository.remember)
    set_weight = _awaitable(Repository.set_weight)
    set_weights = _awaitable(Repository.set_weights)
    weigh = _awaitable(Repository.weigh)
    set_vocabulary = _awaitable(Repository.set_vocabulary)
    set_cardinality = _awaitable(Repository.set_cardinality)
    reread = _awaitable(Repository.reread)
    load = _awaitable(Repository.load)
    ingest = _awaitable(Repository.ingest)
    add_file = _awaitable(Repository.add_file)
    pending = _awaitable(Repository.pending)
    settle = _awaitable(Repository.settle)
    facts = _awaitable(Repository.facts)
    facts_page = _awaitable(Repository.facts_page)
    claims_page = _awaitable(Repository.claims_page)
    citations = _awaitable(Repository.citations)
    document = _awaitable(Repository.document)
    documents = _awaitable(Repository.documents)
    sources = _awaitable(Repository.sources)
    why = _awaitable(Repository.why)
    history = _awaitable(Repository.history)
    neighbours = _awaitable(Repository.neighbours)
    search = _awaitable(Repository.search)
    ask = _awaitable(Repository.ask)
    query = _awaitable(Repository.query)
    tools = _awaitable(Repository.tools)
    find_entities = _awaitable(Repository.find_entities)
    names = _awaitable(Repository.names)
    entity = _awaitable(Repository.entity)
    changes = _awaitable(Repository.changes)
    predicates = _awaitable(Repository.predicates)
    compare_extractors = _awaitable(Repository.compare_extractors)
    feed = _awaitable(Repository.feed)
    report = _awaitable(Repository.report)
    explore = _awaitable(Repository.explore)
    scope_sets = _awaitable(Repository.scope_sets)
    communities = _awaitable(Repository.communities)
    graph_statistics = _awaitable(Repository.graph_statistics)
    summaries = _awaitable(Repository.summaries)
    review_queue = _awaitable(Repository.review_queue)
    review_page = _awaitable(Repository.review_page)
    review_cases = _awaitable(Repository.review_cases)
    merge_cases = _awaitable(Repository.merge_cases)
    decide = _awaitable(Repository.decide)
    decide_many = _awaitable(Repository.decide_many)
    export_review_queue = _awaitable(Repository.export_review_queue)
    load_verdicts = _awaitable(Repository.load_verdicts)
    confirm_outdated = _awaitable(Repository.confirm_outdated)
    accept = _awaitable(Repository.accept)
    reject = _awaitable(Repository.reject)
    prefer = _awaitable(Repository.prefer)
    unprefer = _awaitable(Repository.unprefer)
    merge = _awaitable(Repository.merge)
    unmerge = _awaitable(Repository.unmerge)
    merge_proposals = _awaitable(Repository.merge_proposals)
    keep_apart = _awaitable(Repository.keep_apart)
    impact = _awaitable(Repository.impact)
    preview_retraction = _awaitable(Repository.preview_retraction)
    retractions = _awaitable(Repository.retractions)
    retract = _awaitable(Repository.retract)
    reinstate = _awaitable(Repository.reinstate)
    erase = _awaitable(Repository.erase)
    move = _awaitable(Repository.move)
    export = _awaitable(Repository.export)
    verify = _awaitable(Repository.verify)
    checkpoint = _awaitable(Repository.checkpoint)
    prove = _awaitable(Repository.prove)
    audit_pack = _awaitable(Repository.audit_pack)

    async def wait(self, until: waiting.Stage = "facts", *, timeout: float = 30) -> None:
        """As `Repository.wait`. It sleeps on the event loop, so waits hold no threads, and cancelling ends one."""
        pauses = await self._run(lambda repo: waiting.pauses(repo._session, until, model_name(repo._embedder), timeout))
        while pause := await self._run(lambda _: next(pauses, None)):
            await asyncio.sleep(pause)


class _JoinedRepository(AsyncRepository):
    def __init__(
        self, make: Callable[[Connection | None], Repository], joined: "AsyncConnection | AsyncSession"
    ) -> None:
        super().__init__(make(None))
        self._make = make
        self._joined = joined

    async def _run(self, work: Callable[[Repository], T]) -> T:
        async with taking_turns(self._joined) as connection:
            repo = self._make(cast(Connection, Bridge(connection)))
            return await _to_the_end(_in_thread(lambda: work(repo), _threads_without_queue))


class AsyncFlow(_Wrapper[Flow]):
    send = _awaitable(Flow.send)
    call = _awaitable(Flow.call)
    show = _awaitable(Flow.show)


class AsyncLedger(_Wrapper[Ledger]):
    """`sync` is the `Ledger` inside, for what operators do seldom."""

    def __init__(self, sync: Ledger) -> None:
        super().__init__(sync)
        self._working: dict[asyncio.Future[WorkReport], threading.Event] = {}

    @classmethod
    async def connect(cls, url: str | Engine | None = None, embedder: Embedder | None = None, **options: Any) -> Self:
        """Takes the arguments of `Ledger.connect`."""
        return cls(await _in_thread(lambda: Ledger.connect(url, embedder, **options)))

    def repository(
        self,
        tenant: str = DEFAULT,
        scopes: Iterable[str] | AllScopes = (),
        *,
        actor: str | None = None,
        connection: "AsyncConnection | AsyncSession | None" = None,
    ) -> AsyncRepository:
        """With a `connection`, reads and writes join its transaction."""
        held = scopes if isinstance(scopes, AllScopes | str | None) else list(scopes)
        if connection is None:
            return AsyncRepository(self.sync.repository(tenant, held, actor=actor))
        if not hasattr(connection, "run_sync"):
            kind = type(connection).__name__
            raise InvalidInput(f"it must be a SQLAlchemy AsyncConnection or AsyncSession, not {kind}", "connection")
        return _JoinedRepository(
            lambda each: self.sync.repository(tenant, held, actor=actor, connection=each), connection
        )

    async def flow(
        self, flow_id: str, *, tenant: str | None = None, scopes: Iterable[str] | AllScopes = ALL_SCOPES
    ) -> AsyncFlow:
        return AsyncFlow(await self._run(lambda db: db.flows.get(flow_id, tenant=tenant, scopes=scopes)))

    async def work(self, *, stop: threading.Event | None = None, **options: Any) -> WorkReport:
        """Takes the arguments of `Ledger.work`. Cancelling it, or `close`, stops it after the jobs in hand."""
        stop = stop or threading.Event()
        running = _in_thread(lambda: self.sync.work(stop=stop, **options), _threads_without_queue)
        self._working[running] = stop
        running.add_done_callback(self._working.pop)
        return await _to_the_end(running, stop.set)

    status = _awaitable(Ledger.status)
    queues = _awaitable(Ledger.queues)
    ping = _awaitable(Ledger.ping)
    retry = _awaitable(Ledger.retry)
    failed_jobs = _awaitable(Ledger.failed_jobs)
    drop_jobs = _awaitable(Ledger.drop_jobs)

    async def close(self) -> None:
        """Stops the workers that `work` started, and closes the pool."""
        for stop in self._working.values():
            stop.set()
        if self._working:
            await asyncio.wait(list(self._working))
        await self._run(Ledger.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        await self.close()
