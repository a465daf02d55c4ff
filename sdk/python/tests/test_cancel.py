"""A call that its caller has given up never starts its function, whatever a person says later."""

import asyncio
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
import anyio.to_thread
import pytest

from conftest import Held, Shop


def test_a_thread_whose_future_is_cancelled(shop: Shop, threads: ThreadPoolExecutor) -> None:
    held = Held(shop)
    call = threads.submit(held.tool)
    held.paused.wait()
    call.cancel()
    held.ended.wait()  # It needs no answer to stop waiting.
    held.approve_in_vain()
    assert isinstance(call.exception(), asyncio.CancelledError)


def test_a_thread_that_was_given_up_before_it_came_to_the_gate(shop: Shop) -> None:
    run, started, cancelled = shop.run(), threading.Event(), threading.Event()

    def slow() -> None:
        started.set()
        cancelled.wait()
        run.call("pay", {}, lambda: None)

    async def cancel() -> None:
        call = asyncio.create_task(asyncio.to_thread(slow))
        await asyncio.to_thread(started.wait)
        call.cancel()
        await asyncio.wait([call])
        cancelled.set()

    asyncio.run(cancel())  # It waits for its threads.
    run.call("note", {"last": True}, lambda: None)
    assert [arguments for arguments, status, _ in shop.actions(run) if status != "FAILED"] == [{"last": True}]


@pytest.mark.parametrize("abandon", [True, False])
def test_a_thread_of_anyio_whose_task_is_cancelled(shop: Shop, abandon: bool) -> None:
    held = Held(shop)

    async def cancel() -> None:
        call = asyncio.create_task(anyio.to_thread.run_sync(held.tool, abandon_on_cancel=abandon))
        await asyncio.to_thread(held.paused.wait)
        call.cancel()
        await asyncio.sleep(0)
        await asyncio.to_thread(held.approve_in_vain)

    asyncio.run(cancel())


@pytest.mark.parametrize("abandon", [True, False])
def test_a_thread_in_a_cancelled_scope_of_anyio(shop: Shop, threads: ThreadPoolExecutor, abandon: bool) -> None:
    held = Held(shop)

    async def cancel() -> None:
        async with anyio.create_task_group() as calls:
            calls.start_soon(lambda: anyio.to_thread.run_sync(held.tool, abandon_on_cancel=abandon))
            await anyio.to_thread.run_sync(held.paused.wait)
            calls.cancel_scope.cancel()
            threads.submit(held.approve_in_vain).result()

    anyio.run(cancel)


def test_ctrl_c_in_a_task_that_the_call_blocks(shop: Shop, threads: ThreadPoolExecutor) -> None:
    held = Held(shop)

    async def main() -> None:
        held.tool()

    def interrupt() -> None:
        held.paused.wait()
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        held.approve_in_vain()

    checked = threads.submit(interrupt)
    with pytest.raises(KeyboardInterrupt):
        asyncio.run(main())
    checked.result()


def test_an_async_call(shop: Shop) -> None:
    held = Held(shop)

    async def pay() -> None:
        held.acted = True

    async def cancel() -> None:
        call = asyncio.create_task(held.run.acall("held", {}, pay))
        call.add_done_callback(lambda _: held.ended.set())
        await asyncio.to_thread(held.paused.wait)
        call.cancel()
        await asyncio.to_thread(held.approve_in_vain)

    asyncio.run(cancel())


def test_a_function_that_has_started_keeps_its_receipt(shop: Shop, threads: ThreadPoolExecutor) -> None:
    run, started, cancelled = shop.run(), threading.Event(), threading.Event()

    def pay() -> str:
        started.set()
        cancelled.wait()
        return "paid"

    call = threads.submit(run.call, "pay", {}, pay)
    started.wait()
    call.cancel()
    cancelled.set()
    assert call.result() == "paid"
    assert shop.actions(run) == [({}, "SUCCEEDED", "paid")]
