"""Letting the synchronous core, in a thread, use a caller's asynchronous connection on the caller's event loop."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from ledger.errors import InvalidInput

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection, AsyncSession

T = TypeVar("T")

_turns: WeakKeyDictionary[object, asyncio.Lock] = WeakKeyDictionary()


@asynccontextmanager
async def taking_turns(joined: "AsyncConnection | AsyncSession") -> AsyncIterator["AsyncConnection"]:
    """A connection holds one savepoint, tenant and set of scopes at a time, however many repositories share it."""
    from sqlalchemy.ext.asyncio import AsyncConnection

    if not isinstance(joined, AsyncConnection):
        # A session refuses to be asked for its connection while it is getting one.
        async with _turns.setdefault(joined.sync_session, asyncio.Lock()):
            joined = await joined.connection()
    if joined.sync_connection is None:
        raise InvalidInput("it has not been started; use `async with engine.begin()`", "connection")
    async with _turns.setdefault(joined.sync_connection, asyncio.Lock()):
        yield joined


class Bridge:
    """The little of SQLAlchemy's `Connection` that a joined `Session` uses."""

    def __init__(self, connection: "AsyncConnection") -> None:
        self._connection = connection
        self._loop = asyncio.get_running_loop()
        assert connection.sync_connection is not None
        self.dialect = connection.dialect
        self.connection = connection.sync_connection.connection

    def exec_driver_sql(self, *arguments: Any, **options: Any) -> Any:
        return self._on_loop(lambda: self._connection.exec_driver_sql(*arguments, **options))

    @contextmanager
    def begin_nested(self) -> Iterator[None]:
        savepoint = self._on_loop(self._connection.begin_nested)
        try:
            yield
        except BaseException:
            self._on_loop(savepoint.rollback)
            raise
        self._on_loop(savepoint.commit)

    def _on_loop(self, start: Callable[[], Awaitable[T]]) -> T:
        async def run() -> T:
            return await start()

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()
