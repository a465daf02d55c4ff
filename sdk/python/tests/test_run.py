"""What is particular to Python. The scenarios in sdk/scenarios hold the behaviour that all clients share."""

import asyncio
import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, assert_type

import httpx
import pytest

import andon
from conftest import Shop


def test_blocking_and_async_tools_share_a_run_across_event_loops(shop: Shop) -> None:
    paused = threading.Event()
    run = shop.run(on_pause=lambda _: paused.set())

    @run.gate
    async def held(n: int) -> int:
        return n

    @run.gate
    def note(n: int) -> int:
        return n

    async def both(n: int) -> list[int | str]:
        waiting = asyncio.create_task(held(n))
        await asyncio.to_thread(paused.wait)
        paused.clear()
        threading.Thread(target=shop.approve_next).start()
        # This blocks the event loop of the call that is ahead of it.
        return [assert_type(note(-n), int | str), assert_type(await waiting, int | str)]

    assert asyncio.run(both(1)) + asyncio.run(both(2)) == [-1, 1, -2, 2]


def test_a_permit_that_comes_as_its_caller_is_cancelled_is_taken_back(shop: Shop) -> None:
    run = shop.run()

    @run.gate
    async def pay() -> None:
        pytest.fail("it was called")

    async def cancel_late() -> None:
        call = asyncio.create_task(pay())
        await asyncio.sleep(0)
        run.call("behind", {}, lambda: None)  # It returns only once the first call has its permit.
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call

    asyncio.run(cancel_late())
    assert [status for _, status, _ in shop.actions(run)] == ["FAILED", "SUCCEEDED"]


def test_paused_is_not_raised_while_another_call_is_acting(shop: Shop) -> None:
    paused = threading.Event()
    run = shop.run(wait=False, on_pause=lambda _: paused.set())

    async def slow() -> None:
        await asyncio.to_thread(paused.wait)
        await shop.owner.aget_run(run.id)

    async def both() -> None:
        async with asyncio.TaskGroup() as calls:  # Like a framework, it cancels the rest at the first error.
            calls.create_task(run.acall("note", {}, slow))
            calls.create_task(run.acall("held", {}, slow))

    with pytest.RaisesGroup(andon.Paused):
        asyncio.run(both())
    assert run.pause
    assert run.pause["reasonCode"] == "APPROVAL_REQUIRED"
    assert [status for _, status, _ in shop.actions(run)] == ["SUCCEEDED"]


def test_an_interrupted_tool_is_unknown(shop: Shop) -> None:
    run = shop.run()
    with pytest.raises(KeyboardInterrupt):
        run.call("pay", {}, lambda: signal.raise_signal(signal.SIGINT))
    assert shop.actions(run) == [({}, "UNKNOWN", {"error": "KeyboardInterrupt"})]


def test_ctrl_c_ends_a_wait_for_a_person(shop: Shop) -> None:
    script = f"""
import andon
run = andon.Andon(token={shop.worker_token!r}).run(
    factory={shop.name!r}, policy="tools", task="Test", on_pause=lambda _: print("paused", flush=True))
run.call("held", {{}}, lambda: print("acted"))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as agent:
        assert agent.stdout
        assert agent.stdout.readline() == b"paused\n"
        agent.send_signal(signal.SIGINT)
        printed, errors = agent.communicate()
    assert printed == b""
    assert errors.endswith(b"KeyboardInterrupt\n")


@pytest.mark.parametrize("error", [ExceptionGroup("both", [andon.NotDone(), TimeoutError()]), andon.NotPermitted("no")])
def test_only_not_done_itself_proves_that_nothing_happened(shop: Shop, error: Exception) -> None:
    run = shop.run()

    @run.gate
    def pay() -> None:
        raise error

    with pytest.raises(type(error)):
        pay()
    assert [status for _, status, _ in shop.actions(run)] == ["UNKNOWN"]


def test_work_that_would_run_after_its_receipt_is_refused(shop: Shop) -> None:
    def lines() -> Iterator[str]:
        yield "late"

    async def pay() -> None:
        pytest.fail("it ran")

    run = shop.run()
    with pytest.raises(TypeError, match="generator"):
        run.gate(lines)
    with pytest.raises(TypeError, match="async def"):
        asyncio.run(run.gate(lambda: pay(), name="pay")())
    assert [status for _, status, _ in shop.actions(run)] == ["UNKNOWN"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_the_package(shop: Shop) -> None:
    child = multiprocessing.get_context("fork").Process(target=lambda: shop.run().call("pay", {}, int))
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (httpx.Response(200, text="<html>"), "did not answer like an Andon server"),
        (httpx.Response(200, json={}), "is not an Andon server"),
        (httpx.Response(200, json={"verdict": "PERMITTED", "permit": {"id": "p"}}), "is not an Andon server"),
        (httpx.Response(307, headers={"Location": "http://127.0.0.1:1"}), "answered 307"),
    ],
)
def test_only_a_claimed_permit_lets_a_function_run(reply: httpx.Response, error: str) -> None:
    def answer(request: httpx.Request) -> httpx.Response:
        assert request.url.port == 7700
        return (
            httpx.Response(200, json={"state": "RUNNING", "credential": "c"}) if "wait" in request.url.path else reply
        )

    http = httpx.AsyncClient(transport=httpx.MockTransport(answer), follow_redirects=True)
    run = andon.Andon("http://127.0.0.1:7700", "token", http=http).resume("run_1")
    with pytest.raises(andon.AndonError, match=error):
        run.call("pay", {}, lambda: pytest.fail("it was called"))


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: andon.Andon("127.0.0.1:7700"), "must look like"),
        (lambda: andon.Andon("http://ada:secret@127.0.0.1"), "must look like"),
        (lambda: andon.Andon(token="abc\n"), "copy it again"),
        (lambda: andon.Andon().run(factory="f", policy="p", task="t", key=""), "key must be"),
        (lambda: andon.Andon().current_run(), "andon worker"),
        (lambda: andon.Andon().resume("run_1").gate(lambda db: 0, name="a", omit=["bd"]), "omit names bd"),
        (lambda: andon.Andon().worker(lambda _: None, factory="f", queue="q", concurrency=0), "more than 0"),
    ],
)
def test_a_mistake_is_named_at_once(make: Callable[[], Any], error: str) -> None:
    with pytest.raises(ValueError, match=error):
        make()


def test_an_attempt_waits_for_a_slow_guardian_and_is_resent_if_its_connection_then_breaks(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    clock, waits = time.monotonic, list[float]()

    def answer(request: httpx.Request) -> httpx.Response:
        if request.url.path.endswith("/attempts") and not waits:
            waits.append(request.extensions["timeout"]["read"])
            monkeypatch.setattr(time, "monotonic", lambda: clock() + 600)
            raise httpx.ReadError("cut")
        permitted = {"verdict": "PERMITTED", "permit": {"id": "p", "claimed": True}, "startWithinMs": 60_000}
        return httpx.Response(200, json={"run": {"id": "r"}, "credential": "c", **permitted})

    client = andon.Andon(http=httpx.AsyncClient(transport=httpx.MockTransport(answer)))
    assert client.run(factory="shop", policy="tools", task="Test").call("pay", {}, lambda: "paid") == "paid"
    assert waits[0] > 600


def test_a_permit_that_expired_while_the_machine_slept_is_taken_back(
    shop: Shop, monkeypatch: pytest.MonkeyPatch
) -> None:
    clock = time.time

    async def wake_late(response: httpx.Response) -> None:
        if response.url.path.endswith("/attempts"):
            monkeypatch.setattr(time, "time", lambda: clock() + 3600)

    client = andon.Andon(token=shop.worker_token, http=httpx.AsyncClient(event_hooks={"response": [wake_late]}))
    run = client.run(factory=shop.name, policy="tools", task="Test")
    run.call("pay", {}, lambda: "paid")
    assert [status for _, status, _ in shop.actions(run)] == ["FAILED", "SUCCEEDED"]


def test_not_done_from_a_gated_call_inside_a_function_proves_nothing_about_that_function(shop: Shop) -> None:
    run = shop.run()

    @run.gate
    def notify() -> None:
        raise andon.NotDone("no such address")

    with pytest.raises(andon.NotDone):
        run.call("pay_and_notify", {}, notify)
    assert [status for _, status, _ in shop.actions(run)] == ["UNKNOWN", "FAILED"]
