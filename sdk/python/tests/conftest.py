"""These tests need a server: `go test ./internal/test/sdk -run Python` starts one, and runs them."""

import dataclasses
import os
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest

from andon import Andon, Run, models

DEFINITION = """
format: 1
name: {name}
workflows:
  desk: {{intakes: [answer], stations: {{answer: {{queue: clerks, next: done}}}}}}
policies:
  tools:
    onDeny: reject
    actions: {{"*": {{effect: write}}}}
    rules:
      - deny: action == "forbidden"
        reason: It is not delegated.
      - ask: action == "held"
      - allow: "true"
"""


@dataclasses.dataclass
class Shop:
    """A factory of one test's own."""

    name: str
    owner: Andon
    worker_token: str
    cursor: str

    @property
    def worker(self) -> Andon:
        return Andon(token=self.worker_token)

    def run(self, **options: Any) -> Run:
        return self.worker.run(factory=self.name, policy="tools", task="Test", **options)

    def apply(self, definition: str) -> None:
        self.owner.query(
            "mutation($d: String!) {factoryApply(input: {definition: $d}) {factory {id}}}", {"d": definition}
        )

    def order(self, *titles: str) -> None:
        items = [models.WorkOrderItemInput(key=title, title=title, intake="desk/answer") for title in titles]
        self.owner.create_order(models.WorkOrderCreateInput(factory=self.name, goal="Test", items=items))

    def next_stop(self) -> models.Run:
        """Wait for a run to stop."""
        for event in self.owner.watch_stops(self.name, self.cursor):
            if event.change == "OPENED":
                self.cursor = event.cursor
                return event.run
        raise AssertionError("the feed ended")

    def approve_next(self) -> None:
        run = self.next_stop()
        assert run.held_proposal
        self.owner.approve_run(models.RunApproveInput(run_id=run.id, action_digest=run.held_proposal.action_digest))

    def actions(self, run: Run) -> list[tuple[Any, str, Any]]:
        """Return the arguments, and the receipt's status and result, of each permit of a run."""
        text = """query($id: ID!) {
          run(id: $id) {attempts {nodes {permit {proposal {arguments} receipts {status result}}}}}
        }"""
        attempts = self.owner.query(text, {"id": run.id})["run"]["attempts"]["nodes"]
        permits = [attempt["permit"] for attempt in attempts if attempt["permit"]]
        return [(p["proposal"]["arguments"], r["status"], r["result"]) for p in permits for r in p["receipts"]]


class Held:
    """A blocking tool that waits for a person, and whose caller is about to give up."""

    def __init__(self, shop: Shop) -> None:
        self.paused, self.ended, self.acted = threading.Event(), threading.Event(), False
        self.shop, self.run = shop, shop.run(on_pause=lambda _: self.paused.set())

    def tool(self) -> str:
        """Pay."""
        try:
            self.run.call("held", {}, lambda: setattr(self, "acted", True))
        finally:
            self.ended.set()
        return "paid"

    def approve_in_vain(self) -> None:
        self.shop.approve_next()
        self.ended.wait()
        assert not self.acted
        assert {status for _, status, _ in self.shop.actions(self.run)} <= {"FAILED"}


@pytest.fixture
def shop() -> Shop:
    owner, name = Andon(token=os.environ["ANDON_TOKEN"]), f"shop-{uuid.uuid4().hex[:8]}"
    text = "mutation($name: String!) {tokenCreate(input: {name: $name, role: WORKER}) {secret}}"
    shop = Shop(name, owner, owner.query(text, {"name": name})["tokenCreate"]["secret"], owner.get_feed_cursor())
    shop.apply(DEFINITION.format(name=name))
    return shop


@pytest.fixture
def threads() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(8)
    yield pool
    pool.shutdown(wait=False)
