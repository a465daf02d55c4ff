"""Requests to one server with one token. Everything here runs on the package's loop."""

import asyncio
import contextlib
import dataclasses
import functools
import json
import math
import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from typing import Any, TypeVar

import httpx
import httpx_sse

from ._errors import AndonError, NotPermitted, Unreachable

T = TypeVar("T")

# Reading outlasts the server's longest poll, and several of a feed's keep-alives.
_TIMEOUT = httpx.Timeout(90, connect=10)
ATTEMPT_TIMEOUT = httpx.Timeout(11 * 60, connect=10)
"""Outlasts the server's wait for a guardian."""
_FIRST_DELAY_SECONDS, _MAX_DELAY_SECONDS = 0.1, 5.0


@dataclasses.dataclass(frozen=True)
class Transport:
    """Turns every refusal into an AndonError."""

    server: str
    token: str = dataclasses.field(repr=False)
    patience: float
    http: httpx.AsyncClient | None = None

    def with_token(self, token: str) -> "Transport":
        return dataclasses.replace(self, token=token)

    async def post(self, path: str, body: Mapping[str, object], key: str = "", limit: httpx.Timeout = _TIMEOUT) -> Any:
        """Send a request once, and return its JSON."""
        with self._reaching():
            response = await self._http().post(self.server + path, timeout=limit, **self._request(body, key))
        return self._read(response)

    async def rest(self, path: str, body: Mapping[str, object], key: str = "") -> Any:
        """Send a REST request that is safe to repeat, until it is answered."""
        return await self.resend(lambda: self.post("/api/v1" + path, body, key))

    async def resend(self, send: Callable[[], Awaitable[T]]) -> T:
        """Call send until it is answered, or patience runs out.

        Patience counts from the first failure, since a request may rightly wait long for a person or a model.
        """
        give_up, pauses = math.inf, delays()
        while True:
            try:
                return await send()
            except AndonError as error:
                give_up = min(give_up, time.monotonic() + self.patience)
                if not error.temporary or time.monotonic() >= give_up:
                    raise
            await asyncio.sleep(next(pauses))

    async def events(self, body: Mapping[str, object], on_open: Callable[[], object]) -> AsyncGenerator[Any, None]:
        """Yield the data of a subscription's events, for as long as one connection lasts."""
        with self._reaching():
            request = self._request(body) | {"timeout": _TIMEOUT}
            async with httpx_sse.aconnect_sse(self._http(), "POST", self.server + "/graphql", **request) as source:
                if not source.response.headers.get("Content-Type", "").startswith("text/event-stream"):
                    await source.response.aread()
                    self._read(source.response)
                    raise self._stranger()
                on_open()
                async for event in source.aiter_sse():
                    if event.event == "next":
                        yield _unless_refused(event.json())["data"]

    def _http(self) -> httpx.AsyncClient:
        return self.http or _shared_client(asyncio.get_running_loop())

    def _request(self, body: Mapping[str, object], key: str = "") -> dict[str, Any]:
        if not self.token:
            raise AndonError("there is no token; set ANDON_TOKEN to one from `andon token create`", "UNAUTHENTICATED")
        headers = {b"Authorization": f"Bearer {self.token}".encode(), b"Content-Type": b"application/json"}
        if key:
            headers[b"Idempotency-Key"] = key.encode()
        content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        # A token goes to the address that it was given for, and nowhere else.
        return {"content": content, "headers": headers, "follow_redirects": False}

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            raise Unreachable(f"cannot reach {self.server}: {str(error) or type(error).__name__}") from error

    def _read(self, response: httpx.Response) -> Any:
        """Return a reply, or raise its GraphQL error, its REST problem or, from a proxy, its status."""
        try:
            reply = response.json()
        except ValueError:
            reply = None
        if response.is_success:
            if not isinstance(reply, dict):
                raise self._stranger()
            return _unless_refused(reply)
        match reply:
            case {"code": str(code), "tell": str(tell)}:
                raise NotPermitted(tell, code)
            case {"code": str(code), "detail": str(detail)}:
                raise AndonError(detail, code)
        _unless_refused(reply)
        status = response.status_code
        code = "UNAVAILABLE" if status >= 500 else {413: "LIMIT_EXCEEDED", 429: "RATE_LIMITED"}.get(status, "")
        raise AndonError(f"{self.server} answered {status} {response.reason_phrase}", code)

    def _stranger(self) -> AndonError:
        return AndonError(f"{self.server} did not answer like an Andon server")


def delays() -> Iterator[float]:
    """Yield the pauses between tries, with jitter so that a restarted server is not rushed."""
    delay = _FIRST_DELAY_SECONDS
    while True:
        yield random.uniform(delay / 2, delay)
        delay = min(2 * delay, _MAX_DELAY_SECONDS)


def may_have_arrived(error: BaseException) -> bool:
    """Report whether a request that failed may have been carried out all the same."""
    if isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout):
        return False
    return not isinstance(error, AndonError) or error.temporary or not error.code


def _unless_refused(reply: Any) -> Any:
    match reply:
        case {"errors": [{"message": str(message)} as first, *_]}:
            raise AndonError(message, first.get("extensions", {}).get("code", ""))
    return reply


@functools.cache
def _shared_client(_: asyncio.AbstractEventLoop) -> httpx.AsyncClient:
    # Long polls and feeds hold connections, so a limit would make a receipt wait behind them.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    return httpx.AsyncClient(limits=limits, mounts=dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"]))
