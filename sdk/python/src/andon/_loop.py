"""The package's own event loop, on which every request is made.

The logic is written once, as coroutines that run there. Threads and other event loops hand them
over and wait. So blocking and async tools can share a run, and heartbeats and receipts go on
while the caller's loop is blocked, cancelled or closed.
"""

import asyncio
import atexit
import concurrent.futures
import contextlib
import functools
import os
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Work = Coroutine[Any, Any, T]

GRACE_SECONDS = 10.0
"""How long a receipt is still tried once its caller has been cancelled."""

_CHECK_SECONDS = 0.1

_starting = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_unwinding: set[concurrent.futures.Future[None]] = set()


class Threads(concurrent.futures.ThreadPoolExecutor):
    """Gives each call a daemon thread.

    A pool would fill up, hold up the program's exit, and refuse work once the main thread has ended.
    """

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> concurrent.futures.Future[T]:
        future: concurrent.futures.Future[T] = concurrent.futures.Future()
        future.set_running_or_notify_cancel()

        def call() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        return future


def loop() -> asyncio.AbstractEventLoop:
    """Return this process's loop. A forked child gets its own, since threads are not inherited."""
    if (running := _loops.get(os.getpid())) is not None:
        return running
    with _starting:
        if os.getpid() not in _loops:
            _unwinding.clear()
            created = _loops[os.getpid()] = asyncio.new_event_loop()
            created.set_default_executor(Threads())
            threading.Thread(target=created.run_forever, name="andon", daemon=True).start()
        return _loops[os.getpid()]


@atexit.register
def _finish_unwinding() -> None:
    if os.getpid() in _loops:
        concurrent.futures.wait(_unwinding.copy(), GRACE_SECONDS)


class Errand(Generic[T]):
    """Work on the package's loop, which its caller may either await or block on.

    A caller that is cancelled or interrupted gives the work `grace` seconds, then cancels it and
    waits for it to unwind. A result that the caller will never see is passed to `undo`.
    """

    def __init__(self, work: Work[T], *, grace: float = 0, undo: Callable[[T], Awaitable[None]] | None = None) -> None:
        self._grace, self._undo = grace, undo
        self._done: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._done.set_running_or_notify_cancel()
        loop().call_soon_threadsafe(self._start, work)

    def block(self, check: Callable[[], None] | None = None) -> T:
        """Wait in this thread. `check` is called now and then, and last of all; it gives up by raising."""
        try:
            while check and concurrent.futures.wait([self._done], _CHECK_SECONDS).not_done:
                check()
            self._done.result()
            if check:
                check()
        except BaseException:
            self._abandon().result()
            raise
        return self._task.result()

    async def wait(self) -> T:
        """Wait on the caller's event loop."""
        try:
            await asyncio.wrap_future(self._done)
        except asyncio.CancelledError:
            await asyncio.shield(asyncio.wrap_future(self._abandon()))
            raise
        return self._task.result()

    def _start(self, work: Work[T]) -> None:
        self._task = asyncio.create_task(work)
        self._task.add_done_callback(lambda _: self._done.set_result(None))

    def _abandon(self) -> concurrent.futures.Future[None]:
        unwinding = asyncio.run_coroutine_threadsafe(self._unwind(), loop())
        _unwinding.add(unwinding)
        unwinding.add_done_callback(_unwinding.discard)
        return unwinding

    async def _unwind(self) -> None:
        if self._grace:
            await asyncio.wait([self._task], timeout=self._grace)
        self._task.cancel()
        await asyncio.wait([self._task])
        if not self._task.cancelled() and self._task.exception() is None and self._undo:
            await self._undo(self._task.result())


def on_loop(function: Callable[P, Work[T]]) -> Callable[P, Work[T]]:
    """Make a coroutine function run on the package's loop, wherever it is awaited."""

    @functools.wraps(function)
    async def moved(*args: P.args, **kwargs: P.kwargs) -> T:
        work = function(*args, **kwargs)
        return await (work if asyncio.get_running_loop() is loop() else Errand(work).wait())

    return moved


def blocking(function: Callable[P, Work[T]]) -> Callable[P, T]:
    """Return the blocking twin of a coroutine function."""

    @functools.wraps(function, assigned=("__module__", "__doc__"))
    def twin(*args: P.args, **kwargs: P.kwargs) -> T:
        return Errand(function(*args, **kwargs)).block()

    return twin


def blocking_iterator(function: Callable[P, AsyncGenerator[T, None]]) -> Callable[P, Generator[T, None, None]]:
    """Return the blocking twin of a function that returns an async generator."""

    @functools.wraps(function, assigned=("__module__", "__doc__"))
    def twin(*args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        items = function(*args, **kwargs)
        try:
            with contextlib.suppress(StopAsyncIteration):
                while True:
                    yield Errand(_step(items)).block()
        finally:
            _close(items)

    return twin


async def iterate_on_loop(items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    """Yield what a generator yields, while it runs on the package's loop."""
    try:
        with contextlib.suppress(StopAsyncIteration):
            while True:
                yield await on_loop(_step)(items)
    finally:
        _close(items)


async def _step(items: AsyncGenerator[T, None]) -> T:
    return await anext(items)


def _close(items: AsyncGenerator[T, None]) -> None:
    """Close a generator without waiting, since the garbage collector may ask for this in any thread."""

    async def close() -> None:
        if not items.ag_running:  # type: ignore[attr-defined]  # One that runs is being cancelled.
            await items.aclose()

    asyncio.run_coroutine_threadsafe(close(), loop())
