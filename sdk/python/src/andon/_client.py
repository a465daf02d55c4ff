"""The client of one server."""

import math
import os
from pathlib import Path

import httpx

from ._queries import Queries
from ._run import Run
from ._session import OnPause, Session
from ._transport import Transport
from ._worker import Handler, Worker


class Andon(Queries):
    """Talks to one server with one token. Threads and tasks may share it, and it needs no closing.

    Each method that waits for the server has an async twin, with an `a` before its name.

    Args:
        server: Such as "http://127.0.0.1:7700". The default is $ANDON_SERVER.
        token: Its role decides what the client may do. The default is $ANDON_TOKEN.
        patience: For how many seconds a run's requests are sent again while the server does not answer.
        http: For a proxy or certificates of your own. It is used on the package's event loop, so share it with nothing.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        patience: float = 120,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        token = os.environ.get("ANDON_TOKEN", "") if token is None else token
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise ValueError("the token holds a line break, a space or another stray character; copy it again")
        if math.isnan(patience) or patience < 0:
            raise ValueError("patience must be 0 seconds or more")
        super().__init__(Transport(_address(server or os.environ.get("ANDON_SERVER", "")), token, patience, http))

    def run(
        self,
        *,
        factory: str,
        policy: str,
        task: str,
        key: str | None = None,
        wait: bool = True,
        on_pause: OnPause | None = None,
    ) -> Run:
        """Return a run that stands alone. It starts with its first call, and takes a worker's token.

        Args:
            factory: The factory's name.
            policy: The name of one of its policies.
            task: What the agent is doing, for people to read.
            key: Such as a ticket's ID. A process that gives the same four values goes on in the same
                run, where an outside effect that has been done is not done again.
            wait: With False, a call raises Paused instead of waiting for a person.
            on_pause: Called in a thread with each stop at which the run waits. It must not use the run.
        """
        if key is not None and not (key and key.isprintable() and key == key.strip()):
            raise ValueError("key must be printable text, not empty and with no space at either end")
        session = Session(self._transport, key=key or "", resumable=key is not None, wait=wait, on_pause=on_pause)
        session.start = {"factory": factory, "policy": policy, "task": task}
        return Run(session)

    def resume(self, run_id: str, *, wait: bool = True, on_pause: OnPause | None = None) -> Run:
        """Go on with a run that another process started with this token. A webhook has the ID in `data.id`."""
        if not run_id:
            raise ValueError("run_id is empty")
        return Run(Session(self._transport, run_id, resumable=True, wait=wait, on_pause=on_pause))

    def current_run(self, *, wait: bool = True, on_pause: OnPause | None = None) -> Run:
        """Return the run that `andon worker` started this program for. It needs no token."""
        run_id, file = os.environ.get("ANDON_RUN_ID"), os.environ.get("ANDON_RUN_TOKEN_FILE")
        if not run_id or not file:
            raise ValueError("ANDON_RUN_ID or ANDON_RUN_TOKEN_FILE is not set; start this program with `andon worker`")
        return Run(Session(self._transport, run_id, credential_file=Path(file), wait=wait, on_pause=on_pause))

    def worker(
        self, handler: Handler, *, factory: str, queue: str, concurrency: int = 1, heartbeat: float | None = None
    ) -> Worker:
        """Return a worker that passes each run of a queue to a handler, blocking or async.

        Args:
            handler: Returns the run's artifacts, or raises Failure. Any other error fails it with RUNTIME_ERROR.
            factory: The factory's name.
            queue: A queue that one of its stations names.
            concurrency: How many runs it works on at once, those that wait for a person included.
            heartbeat: Seconds between heartbeats. The default is a third of the lease.
        """
        return Worker(self._transport, handler, factory, queue, concurrency, heartbeat)


def _address(server: str) -> str:
    if not server:
        raise ValueError("no server is named; set ANDON_SERVER, such as to http://127.0.0.1:7700")
    try:
        url = httpx.URL(server)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise ValueError("the server's address must look like http://HOST:PORT or https://HOST")
    return server.rstrip("/")
