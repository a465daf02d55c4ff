"""A claimed run: its lease, its log and its result."""

import asyncio
import collections
import contextlib
import threading
from decimal import Decimal

from . import models
from ._errors import AndonError, Stopped
from ._graphql import log
from ._loop import on_loop
from ._queries import Queries
from ._run import Run
from ._session import Session

_HEARTBEAT_TIMEOUT_SECONDS = 5
_LINE_CHARACTERS = 4096
_BATCH_BYTES = 256 * 1024
# The server keeps no more than this of a log.
_BACKLOG_BYTES = 1024 * 1024


class Job(Run):
    """A run that a worker has claimed.

    Attributes:
        task: What is to be done.
        card: The card, with its title, its input and the artifacts of earlier stations.
        claimed: The whole run as it was claimed, with its guidance, memory and last failure.
        route: Set it to one of the station's routes to send the card there instead of to the next station.
        lost: Set when the lease is lost. An async handler is cancelled then; a blocking one should return.
    """

    def __init__(self, session: Session, claimed: models.Run) -> None:
        super().__init__(session)
        assert claimed.card is not None
        self.task: str = claimed.task
        self.card: models.Card = claimed.card
        self.claimed = claimed
        self.route = ""
        self.lost = threading.Event()
        self._usage: models.UsageInput | None = None
        self._backlog = _Backlog()

    def log(self, text: str) -> None:
        """Add lines to the run's log. They go with the next heartbeat, so this never waits for the server."""
        self._backlog.add(text)

    def report_usage(
        self,
        *,
        input_tokens: int | None = None,
        cached_input_tokens: int | None = None,
        output_tokens: int | None = None,
        cost: Decimal | float | str | None = None,
    ) -> None:
        """State the run's totals so far. They go with the next heartbeat, and with the result."""
        amount = None if cost is None else Decimal(str(cost))
        # The server would refuse every later heartbeat for these.
        if amount is not None and not amount.is_finite():
            raise ValueError("the cost must be a finite number")
        if any(total is not None and total < 0 for total in (input_tokens, cached_input_tokens, output_tokens, amount)):
            raise ValueError("usage cannot be negative")
        self._usage = models.UsageInput(
            input_tokens=input_tokens,
            cached_input_tokens=cached_input_tokens,
            output_tokens=output_tokens,
            cost=None if amount is None else f"{amount:f}",
        )

    @on_loop
    async def _keep_lease(self, interval: float) -> None:
        """Send heartbeats, and return when the lease is lost."""
        while True:
            await asyncio.sleep(interval)
            try:
                # A connection that has gone silent must not hold up the next heartbeat for long.
                async with asyncio.timeout(max(interval, _HEARTBEAT_TIMEOUT_SECONDS)):
                    await self._beat()
            except TimeoutError:
                log.warning("A heartbeat of %s was not answered.", self.id)
            except AndonError as error:
                if isinstance(error, Stopped) or error.code in ("RUN_NOT_ACTIVE", "UNAUTHENTICATED", "NOT_FOUND"):
                    self.lost.set()
                    return
                log.warning("A heartbeat of %s failed: %s", self.id, error)

    async def _beat(self) -> None:
        held, batch = self._session.credential, self._backlog.peek()
        beat = models.RunHeartbeatInput(run_id=self.id, usage=self._usage, log=batch)
        try:
            await Queries(self._session.transport.with_token(held)).aheartbeat_run(beat)
        except AndonError as error:
            if error.code != "UNAUTHENTICATED":
                raise
            await self._session.renew(held)
        else:
            self._backlog.drop(batch)

    @on_loop
    async def _flush_log(self) -> None:
        """Send the rest of the log. The result matters more, so a failure here is passed over."""

        async def append(batch: models.LogBatchInput) -> None:
            as_run = self._session.transport.with_token(self._session.credential)
            entry = models.RunLogAppendInput(run_id=self.id, log=batch)
            await as_run.resend(lambda: Queries(as_run).aappend_log(entry))

        with contextlib.suppress(AndonError):
            while batch := self._backlog.peek():
                held = self._session.credential
                try:
                    await append(batch)
                except AndonError as error:
                    if error.code != "UNAUTHENTICATED":
                        raise
                    await self._session.renew(held)
                    await append(batch)
                self._backlog.drop(batch)


class _Backlog:
    """The lines that the server does not have yet. When they pile up the oldest go, and the server marks the gap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lines: collections.deque[bytes] = collections.deque()
        self._size = 0
        self._before = 0

    def add(self, text: str) -> None:
        with self._lock:
            for line in text.removesuffix("\n").split("\n"):
                for start in range(0, len(line) or 1, _LINE_CHARACTERS):
                    self._lines.append(line[start : start + _LINE_CHARACTERS].encode(errors="replace") + b"\n")
                    self._size += len(self._lines[-1])
            while self._size > _BACKLOG_BYTES:
                self._pop()

    def peek(self) -> models.LogBatchInput | None:
        with self._lock:
            text = bytearray()
            for line in self._lines:
                if len(text) + len(line) > _BATCH_BYTES:
                    break
                text += line
            return models.LogBatchInput(text=text.decode(), after=self._before) if text else None

    def drop(self, sent: models.LogBatchInput | None) -> None:
        if sent is not None:
            end = (sent.after or 0) + sent.text.count("\n")
            with self._lock:
                while self._before < end:
                    self._pop()

    def _pop(self) -> None:
        self._size -= len(self._lines.popleft())
        self._before += 1
