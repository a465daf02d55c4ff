"""Andon's gate over REST, for one thread, with nothing but the standard library."""

import http.client
import json
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Literal, TypedDict, cast

PATIENCE_SECONDS = 120
RESEND_SECONDS = 1
WAIT_SECONDS = 30

Json = Mapping[str, object]


class Refused(Exception):
    """The server refused a request."""


class NotPermitted(Exception):
    """The action was not carried out. The run goes on."""


class Stopped(Exception):
    """The run cannot go on."""


class NotDone(Exception):
    """Raise this from an action that definitely did not happen. A time-out is no proof."""


class Permit(TypedDict):
    id: str
    expiresAt: str


class StopContext(TypedDict):
    recoveryAction: str
    reasonCode: str
    message: str


class PermittedAttempt(TypedDict):
    verdict: Literal["PERMITTED"]
    permit: Permit


class RejectedAttempt(TypedDict):
    verdict: Literal["REJECTED"]
    reason: str


class StoppedAttempt(TypedDict):
    verdict: Literal["STOPPED"]
    stopContext: StopContext


Attempt = PermittedAttempt | RejectedAttempt | StoppedAttempt


class Message(TypedDict):
    kind: str
    text: str


class RunView(TypedDict):
    id: str


class Lease(TypedDict):
    run: RunView
    credential: str | None
    messages: list[Message]


def post(server: str, token: str, path: str, body: Json) -> object:
    """Send a request until it is answered. Its idempotency key makes that safe."""
    request = urllib.request.Request(f"{server.rstrip('/')}/api/v1{path}", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    request.add_header("Idempotency-Key", str(uuid.uuid4()))
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    give_up = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with urllib.request.urlopen(request, timeout=2 * WAIT_SECONDS) as response:
                return json.load(response)
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429:
                is_problem = error.headers.get_content_type() == "application/problem+json"
                raise Refused(json.load(error)["detail"] if is_problem else str(error)) from None
            if time.monotonic() > give_up:
                raise
        time.sleep(RESEND_SECONDS)


class Run:
    """A run that stands alone, started with a worker's token."""

    def __init__(self, server: str, worker_token: str, *, factory: str, policy: str, task: str) -> None:
        self._server, self._worker_token = server, worker_token
        start = {"factory": factory, "policy": policy, "task": task}
        lease = cast(Lease, post(server, worker_token, "/agent/runs", start))
        self.id, self._credential = lease["run"]["id"], lease["credential"] or ""

    def do(self, action: str, arguments: Json, act: Callable[[], Json]) -> Json:
        """Call act at most once, between a claimed permit and its receipt."""
        permit = self._claim({"action": action, "arguments": arguments})
        receipt: Json = {"status": "UNKNOWN"}  # It stands unless act proves otherwise.
        try:
            if datetime.now(UTC) >= datetime.fromisoformat(permit["expiresAt"]):
                raise NotDone("the permit expired before the action could start")
            result = act()
            receipt = {"status": "SUCCEEDED", "result": result}
            return result
        except NotDone as error:
            receipt = {"status": "FAILED", "result": {"error": str(error)}}
            raise
        finally:
            self._post(f"/agent/permits/{permit['id']}/receipt", receipt)

    def complete(self) -> None:
        """End the run."""
        self._post(f"/agent/runs/{self.id}/complete", {})

    def _post(self, path: str, body: Json) -> object:
        return post(self._server, self._credential, path, body)

    def _claim(self, proposal: Json) -> Permit:
        while True:
            attempt = cast(Attempt, self._post("/agent/attempts", {"proposal": proposal, "claim": True}))
            if attempt["verdict"] == "PERMITTED":
                return attempt["permit"]
            if attempt["verdict"] == "REJECTED":
                raise NotPermitted(attempt["reason"])
            stop = attempt["stopContext"]
            if stop["recoveryAction"] in ("NEW_TASK", "INSPECT"):
                raise Stopped(f"{stop['reasonCode']}: {stop['message']}")
            if said := [message["text"] for message in self._wait() if message["kind"] != "APPROVE"]:
                raise NotPermitted(" ".join(said))

    def _wait(self) -> list[Message]:
        """Wait for a person. Their answer ends the credential, and attaching gets the next."""
        path = f"/agent/runs/{self.id}/attach"
        while True:
            lease = cast(Lease, post(self._server, self._worker_token, path, {"waitSeconds": WAIT_SECONDS}))
            if lease["credential"]:
                self._credential = lease["credential"]
                return lease["messages"]
