"""A run's ID and credential, through its pauses. The coroutines run on the package's loop."""

import asyncio
import contextlib
import dataclasses
import inspect
import time
import uuid
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import JsonValue

from ._errors import AndonError, NotPermitted, Paused, Stopped
from ._permit import Attempt
from ._rest import AttemptSubmitRequest, Lease, RunStartRequest, RunWaitRequest, Standing, StopContext
from ._transport import Transport

T = TypeVar("T")
OnPause = Callable[[StopContext], object]

_WAIT_SECONDS = 30
_FILE_POLL_SECONDS = 0.05


@dataclasses.dataclass
class Session:
    """Sends requests with the run's current credential, one at a time, so that a pause holds them all."""

    transport: Transport
    id: str = ""
    credential: str = dataclasses.field(default="", repr=False)
    start: RunStartRequest | None = None
    key: str = ""
    resumable: bool = False
    claim_number: int | None = None
    credential_file: Path | None = None
    wait: bool = True
    on_pause: OnPause | None = None

    def __post_init__(self) -> None:
        if inspect.iscoroutinefunction(self.on_pause):
            raise TypeError("on_pause is called in a thread, so it must not be async")
        self._turn = asyncio.Lock()
        # A heartbeat may wait beside a call, and each new credential would end the other's.
        self._waiting = asyncio.Lock()
        self._start_key = self.key or uuid.uuid4().hex
        self._messages_read: int | None = None
        self._unheard: Standing | None = None
        self._over: Standing | None = None
        self._announced = ""
        self._acting: list[asyncio.Event] = []
        self.pause: StopContext | None = None

    async def claim(self, action: str, arguments: JsonValue) -> Attempt:
        """Return an attempt with a claimed permit, or raise NotPermitted."""

        async def propose(as_run: Transport) -> Attempt | None:
            self._heed()
            attempt = await self._submit(
                as_run, {"proposal": {"action": action, "arguments": arguments}, "claim": True}
            )
            return attempt if attempt.permit_id else None

        async with self._turn:
            permit = await self._in_a_run(propose)
        self._acting = [settled for settled in self._acting if not settled.is_set()] + [permit.settled]
        return permit

    async def ask(self, question: str) -> str:
        """Pause the run with a question, and return what a person says."""

        async def put(as_run: Transport) -> str | None:
            if said := self._unheard:
                self._unheard = None
                return said["messages"][-1]["text"]
            await self._submit(as_run, {"clarification": {"message": question}})
            return None

        async with self._turn:
            return await self._in_a_run(put)

    async def end(self, status: str, send: Callable[[Transport], Awaitable[object]]) -> None:
        """Send the request that gives the run a status, once it is running."""
        async with self._turn:
            try:
                if self.id:
                    await self._while_running(lambda as_run: as_run.resend(lambda: send(as_run)))
            except Stopped:
                # A request whose answer was lost may have done it.
                if self._over is None or self._over["status"] != status:
                    raise

    async def renew(self, stale: str) -> None:
        """Replace a credential that was refused, without waiting for a pause to end."""
        async with self._waiting:
            if self.credential == stale:
                await self._poll(0)

    async def _submit(self, as_run: Transport, body: AttemptSubmitRequest) -> Attempt:
        if self.resumable and "proposal" in body:
            body["resumable"] = True
        attempt = Attempt(as_run)
        try:
            await attempt.submit(body)
        except NotPermitted:
            self._messages_read = self._messages_read or 0
            raise
        self._messages_read = self._messages_read or 0
        return attempt

    def _heed(self) -> None:
        if said := self._unheard:
            self._unheard = None
            raise NotPermitted(said["tell"])

    async def _in_a_run(self, send: Callable[[Transport], Awaitable[T | None]]) -> T:
        while True:
            if not self.id and self.start:
                lease: Lease = await self.transport.rest("/agent/runs", self.start, self._start_key)
                self.id, self.credential = lease["run"]["id"], lease["credential"] or ""
            try:
                return await self._while_running(send)
            except Stopped:
                stop = self._over and self._over["stopContext"]
                if not (self.start and not self.key and stop and stop["reasonCode"] == "ABANDONED"):
                    raise
                self.id, self._start_key, self._messages_read, self._over = "", uuid.uuid4().hex, None, None

    async def _while_running(self, send: Callable[[Transport], Awaitable[T | None]]) -> T:
        """Call send until it returns something. None, like a refused credential, means that the run has paused."""
        if self.credential_file and not self.credential:
            await self._await_file()
        unexplained = False
        while True:
            held, refusal = self.credential, None
            try:
                if not held:
                    raise AndonError(f"the server gave no credential for {self.id}", "UNAUTHENTICATED")
                if (result := await send(self.transport.with_token(held))) is not None:
                    return result
            except AndonError as error:
                if error.code not in ("UNAUTHENTICATED", "RUN_NOT_ACTIVE"):
                    raise
                refusal = error
            await self._until_running()
            # A recovery can overtake one request. A second refusal has another cause.
            if refusal and unexplained and self.credential == held:
                raise refusal
            unexplained = refusal is not None and self.credential == held

    async def _until_running(self) -> None:
        seconds = 0
        while True:
            async with self._waiting:
                stop = await self._poll(seconds)
            if stop is None:
                return
            if self.on_pause and stop["id"] != self._announced:
                self._announced = stop["id"]
                await asyncio.to_thread(self.on_pause, stop)
            if not self.wait:
                await self._let_calls_finish()
                raise Paused(self.id, stop)
            seconds = _WAIT_SECONDS

    async def _let_calls_finish(self) -> None:
        """Paused makes a framework cancel its other calls, which would leave the outcome of their actions unknown."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.transport.patience):
                for settled in self._acting:
                    await settled.wait()

    async def _poll(self, seconds: int) -> StopContext | None:
        """Return the stop at which the run waits, or None if it is running."""
        reply = await self._send_wait(seconds)
        self.credential = reply["credential"] or self.credential
        self._messages_read = reply.get("messagesRead", self._messages_read)
        self.pause = reply["stopContext"] if reply["state"] == "WAITING" else None
        if self.pause:
            return self.pause
        if reply["state"] != "RUNNING":
            self._over = reply
            raise Stopped(reply.get("tell") or f"{self.id} cannot go on.")
        if reply.get("tell"):
            self._unheard = reply
        return None

    async def _send_wait(self, seconds: int) -> Standing:
        path = f"/agent/runs/{quote(self.id, safe='')}/wait"
        body: RunWaitRequest = {"waitSeconds": seconds, "resumable": self.resumable}
        if self.claim_number is not None:
            body["claimNumber"] = self.claim_number
        if self._messages_read is not None:
            body["messagesRead"] = self._messages_read
        if self.credential and not self.credential_file:
            body["credential"] = self.credential
        while True:
            bearer = self.credential if self.credential_file else self.transport.token
            try:
                reply: Standing = await self.transport.with_token(bearer).rest(path, body)
            except AndonError as error:
                if error.code != "UNAUTHENTICATED" or not self.credential_file:
                    raise
                await self._await_file()
            else:
                return reply

    async def _await_file(self) -> None:
        """Wait for `andon worker` to write a new credential."""
        assert self.credential_file
        give_up = time.monotonic() + self.transport.patience
        while True:
            try:
                found = (await asyncio.to_thread(self.credential_file.read_text)).strip()
            except OSError as error:
                raise AndonError(f"cannot read the run's credential: {error}") from error
            if found and found != self.credential:
                self.credential = found
                return
            if time.monotonic() > give_up:
                raise AndonError(f"no current credential came to {self.credential_file}", "UNAUTHENTICATED")
            await asyncio.sleep(_FILE_POLL_SECONDS)
