"""Finds out whether whoever waits for a blocking call has cancelled it.

Frameworks run a blocking tool in a thread, and cancel only the future that they wait on. Python tells
the thread nothing, so that future is looked for among the callers, in the pool that runs the thread.
"""

import asyncio
import concurrent.futures
import contextlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import Any

Check = Callable[[], bool]

_ANYIO = "anyio._backends._asyncio"
_CANCEL_ASKED = "_andon_cancel_asked"


def watch_caller() -> Callable[[], None]:
    """Return a function that raises CancelledError once this thread's caller has given up. Call it in this thread."""
    checks = [*_checks_of_task(), *_checks_of_pool()]

    def raise_if_cancelled() -> None:
        if any(cancelled() for cancelled in checks):
            raise asyncio.CancelledError("the caller gave up before the action started")

    return raise_if_cancelled


def _checks_of_task() -> Iterator[Check]:
    """A task that the call blocks can still be cancelled, as asyncio.run does at the first Ctrl-C."""
    with contextlib.suppress(RuntimeError):  # No event loop runs here.
        if task := asyncio.current_task():
            before = task.cancelling()  # A task may act while it cleans up.
            yield lambda: task.cancelling() > before


def _checks_of_pool() -> Iterator[Check]:
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        module = frame.f_globals.get("__name__")
        if module == "concurrent.futures.thread":
            if isinstance(future := getattr(frame.f_locals.get("self"), "future", None), concurrent.futures.Future):
                yield from _checks_of_future(future)
        elif module == _ANYIO and frame.f_locals.get("self") is threading.current_thread():
            if isinstance(waited := frame.f_locals.get("future"), asyncio.Future):
                yield from _checks_of_anyio(waited, frame.f_locals.get("cancel_scope"))
            return


def _checks_of_future(future: concurrent.futures.Future[Any]) -> Iterator[Check]:
    # A future that is running refuses to be cancelled, and keeps no trace of having been asked.
    if (asked := getattr(future, _CANCEL_ASKED, None)) is None:
        asked = threading.Event()

        def cancel() -> bool:
            asked.set()
            return False

        vars(future).update({_CANCEL_ASKED: asked, "cancel": cancel})
    yield asked.is_set

    # asyncio waits on a future of its own, which also shows a cancellation from before this call.
    for callback in getattr(future, "_done_callbacks", ()):
        if getattr(callback, "__module__", "") == "asyncio.futures":
            for cell in getattr(callback, "__closure__", None) or ():
                if asyncio.isfuture(cell.cell_contents):
                    yield cell.cell_contents.cancelled


def _checks_of_anyio(future: asyncio.Future[Any], scope: object) -> Iterator[Check]:
    def scope_is_cancelled() -> bool:
        try:
            sys.modules["anyio"].from_thread.check_cancelled()
        except asyncio.CancelledError:
            return True
        return False

    if scope:  # AnyIO 3 tells a thread of none.
        yield scope_is_cancelled
    # A task that asyncio cancels may cancel the future, leave its scope, or wait for the thread to end.
    yield future.cancelled
    yield lambda: not getattr(scope, "_active", True)
    yield lambda: any(task.cancelling() and _awaits(task, future) for task in asyncio.all_tasks(future.get_loop()))


def _awaits(task: asyncio.Task[Any], future: asyncio.Future[Any]) -> bool:
    awaited: Any = task.get_coro()
    while frame := getattr(awaited, "cr_frame", None):
        if frame.f_globals.get("__name__") == _ANYIO and frame.f_locals.get("future") is future:
            return True
        awaited = awaited.cr_await
    return False
