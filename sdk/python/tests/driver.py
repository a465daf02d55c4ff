"""Carries out the commands of the shared scenarios (sdk/scenarios) with the package's public API.

It reads one JSON command a line, runs them all concurrently, and answers each with one line.
With the argument "sync" it uses the blocking API, in threads, and with "async" the async one.
"""

import asyncio
import functools
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx

import andon

Json = dict[str, Any]

BLOCKING = sys.argv[1] == "sync"
http, ahttp = httpx.Client(timeout=None, trust_env=False), httpx.AsyncClient(timeout=None, trust_env=False)


def paid(reply: httpx.Response) -> object:
    if reply.status_code == 422:
        raise andon.NotDone(reply.text)
    return object() if reply.status_code == 203 else reply.raise_for_status().json()


def begin(job: andon.Job, orders: Json) -> None:
    if "log" in orders:
        job.log(orders["log"])
    if usage := orders.get("usage"):
        tokens = {"input_tokens": usage.get("inputTokens"), "output_tokens": usage.get("outputTokens")}
        job.report_usage(**tokens, cost=usage.get("cost"))


def end(orders: Json) -> Json | None:
    if failure := orders.get("fail"):
        raise andon.Failure(failure["code"], failure.get("message", ""))
    if "throw" in orders:
        raise RuntimeError(orders["throw"])
    return orders.get("artifacts")


class Agent:
    """All that one "open" command sets up."""

    def __init__(self, command: Json) -> None:
        self.bank = command["bank"]
        patience, wait = command["patienceMs"] / 1000, command.get("wait", True)
        self.client = andon.Andon(command["server"], command.get("token", ""), patience=patience)
        if "credentialFile" in command:
            os.environ.update(
                ANDON_SERVER=command["server"],
                ANDON_RUN_ID=command["runId"],
                ANDON_RUN_TOKEN_FILE=command["credentialFile"],
            )
            self.run = andon.Andon(patience=patience).current_run(wait=wait)
        elif "runId" in command:
            self.run = self.client.resume(command["runId"], wait=wait)
        elif "factory" in command:
            start = {name: command[name] for name in ("factory", "policy", "task")}
            self.run = self.client.run(**start, key=command.get("key"), wait=wait)

    def pay(self, invoice: str, amount: float) -> object:
        return paid(http.post(self.bank + "/pay", json={"invoice": invoice, "amount": amount}))

    async def apay(self, invoice: str, amount: float) -> object:
        return paid(await ahttp.post(self.bank + "/pay", json={"invoice": invoice, "amount": amount}))

    def handle(self, job: andon.Job) -> Json | None:
        orders = http.post(self.bank + "/job", json={"runId": job.id, "title": job.card.title}).json()
        begin(job, orders)
        if call := orders.get("call"):
            job.gate(self.pay, name=call["action"])(**call["arguments"])
        if orders.get("hold"):
            http.post(self.bank + "/hold")
        return end(orders)

    async def ahandle(self, job: andon.Job) -> Json | None:
        orders = (await ahttp.post(self.bank + "/job", json={"runId": job.id, "title": job.card.title})).json()
        begin(job, orders)
        if call := orders.get("call"):
            await job.gate(self.apay, name=call["action"])(**call["arguments"])
        if orders.get("hold"):
            await ahttp.post(self.bank + "/hold")
        return end(orders)

    async def do(self, command: Json) -> object:
        match command["do"]:
            case "call":
                gated = (self.run.gate(tool, name=command["action"]) for tool in (self.pay, self.apay))
                return await either(*gated, **command["arguments"])
            case "ask":
                return await either(self.run.ask, self.run.aask, question=command["question"])
            case "complete":
                return await either(self.run.complete, self.run.acomplete)
            case "draft":
                self.run.gate(self.pay)
                return await either(self.run.draft_policy, self.run.adraft_policy)
            case "work":
                self.worker = self.client.worker(
                    self.handle if BLOCKING else self.ahandle,
                    factory=command["factory"],
                    queue=command["queue"],
                    heartbeat=command["heartbeatMs"] / 1000,
                )
                return await either(self.worker.run, self.worker.arun)
            case "drain":
                self.worker.drain()
                return None
        raise ValueError(f"there is no command {command['do']}")


async def either(blocking: Callable[..., Any], awaited: Callable[..., Any], /, **arguments: object) -> object:
    return await (asyncio.to_thread(blocking, **arguments) if BLOCKING else awaited(**arguments))


def answer(command_id: object, task: asyncio.Future[object] | None = None) -> None:
    reply: Json = {"outcome": "ok"}
    if task is None:
        pass
    elif task.cancelled():
        reply = {"outcome": "cancelled"}
    elif error := task.exception():
        outcome = {andon.NotDone: "notDone", andon.Paused: "paused"}.get(type(error), "error")
        reply = {"outcome": outcome, "code": getattr(error, "code", ""), "message": str(error)}
    elif task.result() is not None and type(task.result()) is not object:
        reply["value"] = task.result()
    print(json.dumps({"id": command_id, **reply}), flush=True)


async def main() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
    tasks: dict[object, asyncio.Task[object]] = {}
    while line := await asyncio.to_thread(sys.stdin.readline):
        match command := json.loads(line):
            case {"do": "open"}:
                agent = Agent(command)
                answer(command["id"])
            case {"do": "cancel"}:
                tasks[command["call"]].cancel()
                answer(command["id"])
            case _:
                task = tasks[command["id"]] = asyncio.create_task(agent.do(command))
                task.add_done_callback(functools.partial(answer, command["id"]))
    os._exit(0)  # Threads may still be waiting for a person.


if __name__ == "__main__":
    asyncio.run(main())
