"""The caller's half of a gated action: it gets a permit, calls the function at most once, and sends the receipt.

These coroutines run where the function must. They suspend only in a `Caller`'s methods, so a blocking
caller, whose methods block instead, can run them without an event loop.
"""

import inspect
import time
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar, cast

from pydantic import JsonValue

from ._cancel import watch_caller
from ._errors import AndonError, ReceiptError
from ._graphql import log
from ._loop import GRACE_SECONDS, Errand, Work
from ._permit import Attempt, receipt_for_error, receipt_for_result
from ._session import Session

T = TypeVar("T")

_MAX_INVALID_PERMITS = 5


class Caller(Protocol):
    """How a caller waits for the package's loop, and calls its function."""

    async def wait(self, errand: Errand[T]) -> T: ...
    async def wait_for_permit(self, errand: Errand[T]) -> T: ...
    async def act(self, function: Callable[[], Any]) -> Any: ...


class Awaiting:
    async def wait(self, errand: Errand[T]) -> T:
        return await errand.wait()

    async def wait_for_permit(self, errand: Errand[T]) -> T:
        return await errand.wait()

    async def act(self, function: Callable[[], Awaitable[T]]) -> T:
        return await function()


class Blocking:
    def __init__(self) -> None:
        self._raise_if_cancelled = watch_caller()

    async def wait(self, errand: Errand[T]) -> T:
        return errand.block()

    async def wait_for_permit(self, errand: Errand[T]) -> T:
        return errand.block(self._raise_if_cancelled)

    async def act(self, function: Callable[[], T]) -> T:
        result = function()
        if inspect.isawaitable(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
            if inspect.iscoroutine(result):
                result.close()
            raise TypeError("the function returned work that would run after its receipt; gate an `async def` instead")
        return result

    @staticmethod
    def run(work: Work[T]) -> T:
        try:
            work.send(None)
        except StopIteration as done:
            return cast("T", done.value)
        raise AssertionError("a blocking call was suspended")


async def get_permit(caller: Caller, session: Session, action: str, arguments: JsonValue) -> Attempt:
    """Return a claimed permit that is still in time. Its action must start before anything else is awaited."""
    for _ in range(_MAX_INVALID_PERMITS):
        try:
            permit = await caller.wait_for_permit(Errand(session.claim(action, arguments), undo=Attempt.take_back))
        except AndonError as error:
            if error.code != "PERMIT_INVALID":
                raise
            continue
        if time.time() < permit.start_by:
            return permit
        await caller.wait(Errand(permit.take_back(), grace=GRACE_SECONDS))
    raise AndonError("permits keep expiring before the action can start; raise the permitLifetime", "PERMIT_INVALID")


async def use_permit(caller: Caller, permit: Attempt, function: Callable[[], Any]) -> Any:
    """Call the function, send its receipt, and return or raise what it did."""
    try:
        result = await caller.act(function)
    except Exception as error:
        await caller.wait(Errand(permit.report(receipt_for_error(error)), grace=GRACE_SECONDS))
        raise
    except BaseException as interruption:
        try:
            await caller.wait(
                Errand(permit.report(receipt_for_error(interruption), GRACE_SECONDS), grace=GRACE_SECONDS)
            )
        except ReceiptError as unsent:  # It must not swallow a cancellation.
            log.warning("%s", unsent)
        raise
    await caller.wait(Errand(permit.report(receipt_for_result(result)), grace=GRACE_SECONDS))
    return result
