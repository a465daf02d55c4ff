"""Claims runs from a queue, and reports what a handler makes of each."""

import asyncio
import contextlib
import contextvars
import inspect
import os
import signal
import socket
import threading
import uuid
from collections.abc import Awaitable, Callable, Iterator, Mapping

from . import models
from ._errors import AndonError, Failure, Stopped
from ._graphql import log
from ._job import Job
from ._loop import Threads, loop, on_loop
from ._queries import Queries
from ._run import is_async
from ._session import Session
from ._transport import Transport, delays

Artifacts = Mapping[str, object] | None
Handler = Callable[[Job], Artifacts | Awaitable[Artifacts]]

_CLAIM_WAIT_SECONDS = 30
_MESSAGE_CHARACTERS = 2000


class Worker:
    """Works on the runs of one queue. Get one from `Andon.worker`."""

    def __init__(
        self,
        transport: Transport,
        handler: Handler,
        factory: str,
        queue: str,
        concurrency: int,
        heartbeat: float | None,
    ) -> None:
        if concurrency < 1 or (heartbeat is not None and heartbeat <= 0):
            raise ValueError("concurrency and heartbeat must be more than 0")
        self._transport, self._handler, self._factory, self._queue = transport, handler, factory, queue
        self._concurrency, self._heartbeat = concurrency, heartbeat
        self._draining = asyncio.Event()
        self._queue_known = False

    def run(self) -> None:
        """Work until drained. In the main thread, the first SIGTERM or Ctrl-C drains, and a second stops at once."""
        with self._draining_on_a_signal():
            asyncio.run(self.arun())

    async def arun(self) -> None:
        """Work until drained. A claim that is refused, as for a revoked token, drains and is then raised."""
        slots = [self._fill_slot() for _ in range(self._concurrency)]
        for ended in await asyncio.gather(*slots, return_exceptions=True):
            if ended is not None:
                raise ended

    def drain(self) -> None:
        """Claim no more, and let `run` return once the jobs in hand are done. Any thread may call this."""
        loop().call_soon_threadsafe(self._draining.set)

    async def _fill_slot(self) -> None:
        try:
            while job := await self._next_job():
                await self._work(job)
        finally:
            self.drain()

    @on_loop
    async def _next_job(self) -> Job | None:
        if self._draining.is_set():
            return None
        claim, drained = asyncio.create_task(self._claim()), asyncio.create_task(self._draining.wait())
        try:
            await asyncio.wait([claim, drained], return_when=asyncio.FIRST_COMPLETED)
            return claim.result() if claim.done() else None
        finally:
            claim.cancel()
            drained.cancel()

    async def _claim(self) -> Job:
        """Wait for a run, through any outage. A request whose answer was lost is sent again, and yields that run."""
        key, resent, pauses = uuid.uuid4().hex, False, delays()
        while True:
            request = models.RunClaimInput(
                factory=self._factory,
                queue=self._queue,
                wait_seconds=_CLAIM_WAIT_SECONDS,
                idempotency_key=key,
                worker=f"{socket.gethostname()}:{os.getpid()}",
                require_queue=not self._queue_known,
            )
            try:
                lease = await Queries(self._transport).aclaim_run(request)
            except AndonError as error:
                if error.temporary:
                    if not resent:
                        log.warning("Cannot claim work, and will keep trying: %s", error)
                    resent = True
                    await asyncio.sleep(next(pauses))
                    continue
                # The first request may have claimed a run whose lease has lapsed since.
                if not resent or error.code not in ("RUN_NOT_ACTIVE", "CONFLICT"):
                    raise
            else:
                self._queue_known = True
                if run := lease.run:
                    return Job(
                        Session(self._transport, run.id, lease.credential or "", claim_number=run.claim_number), run
                    )
            key, resent, pauses = uuid.uuid4().hex, False, delays()

    async def _work(self, job: Job) -> None:
        lease = asyncio.create_task(job._keep_lease(self._heartbeat or (job.claimed.lease_seconds or 30) / 3))
        handling = asyncio.create_task(self._handle(job))
        try:
            await asyncio.wait([lease, handling], return_when=asyncio.FIRST_COMPLETED)
            if job.lost.is_set() or not handling.done():
                log.warning("The lease of %s is lost, so its handler is stopped.", job.id)
            else:
                await _report(job, Failure("RUNTIME_ERROR", "cancelled") if handling.cancelled() else handling.result())
        finally:
            job.lost.set()
            lease.cancel()
            handling.cancel()
            await asyncio.wait([lease, handling])

    async def _handle(self, job: Job) -> Artifacts | Failure:
        try:
            result = self._handler(job) if is_async(self._handler) else await _in_thread(self._handler, job)
            return await result if inspect.isawaitable(result) else result
        except Failure as failure:
            return failure
        except Exception as error:
            log.exception("The handler of %s failed.", job.id)
            return Failure("RUNTIME_ERROR", str(error) or type(error).__name__)

    @contextlib.contextmanager
    def _draining_on_a_signal(self) -> Iterator[None]:
        in_main = threading.current_thread() is threading.main_thread()
        before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if in_main}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def drain(*_: object) -> None:
            restore()
            self.drain()

        loop()  # A signal handler must not be the one to start it, since that takes a lock.
        for number in before:
            signal.signal(number, drain)
        try:
            yield
        finally:
            restore()


async def _in_thread(handler: Handler, job: Job) -> Artifacts | Awaitable[Artifacts]:
    """Call a blocking handler. A thread cannot be cancelled, so it keeps its slot until it returns."""
    running = asyncio.wrap_future(Threads().submit(contextvars.copy_context().run, handler, job))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


async def _report(job: Job, outcome: object) -> None:
    await job._flush_log()
    try:
        try:
            if isinstance(outcome, Failure):
                await job.afail(outcome.code, outcome.message[:_MESSAGE_CHARACTERS], job._usage)
            elif outcome is None or isinstance(outcome, Mapping):
                await job.acomplete(outcome, job._usage, route=job.route)
            else:
                raise AndonError(f"a handler returns a dict of artifacts or None, not a {type(outcome).__name__}")
        except AndonError as error:
            if error.temporary or isinstance(error, Stopped):
                raise
            await job.afail("INVALID_OUTPUT", f"The result was refused: {error}")
    except AndonError as error:
        log.warning("The result of %s was not recorded: %s", job.id, error)
