"""Measures what the wrapper adds to the two bare requests of an action, made with httpx.

It takes a server in ANDON_SERVER, a worker's token in ANDON_TOKEN, and the number of calls as its
argument. The factory "bench" must have a policy "tools" that allows the action "note". The two ways
take turns, so that other load falls on both. It prints a line of JSON with the medians in milliseconds.
"""

import asyncio
import json
import os
import statistics
import sys
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

import httpx

import andon

WARM_UP = 20
START: dict[str, Any] = {"factory": "bench", "policy": "tools", "task": "Measure"}
RECEIPT = {"status": "SUCCEEDED", "result": "noted"}


def note(text: str, n: int) -> str:
    return "noted"


async def anote(text: str, n: int) -> str:
    return "noted"


def attempt(text: str, n: int) -> dict[str, Any]:
    body = {"proposal": {"action": "note", "arguments": {"text": text, "n": n}}, "claim": True}
    return {"json": body, "headers": {"Idempotency-Key": uuid.uuid4().hex}}


async def medians(calls: int, **ways: Callable[[str, int], str | Awaitable[str]]) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in ways}
    for n in range(WARM_UP + calls):
        for name, way in ways.items():
            began = time.perf_counter()
            result = way(name, n)
            assert (result if isinstance(result, str) else await result) == "noted"
            times[name].append(1000 * (time.perf_counter() - began))
    return {name: statistics.median(taken[WARM_UP:]) for name, taken in times.items()}


def main(calls: int) -> None:
    api, token = os.environ["ANDON_SERVER"] + "/api/v1/agent", os.environ["ANDON_TOKEN"]
    http = httpx.Client(base_url=api, headers={"Authorization": f"Bearer {token}"}, trust_env=False)
    http.headers["Authorization"] = "Bearer " + http.post("/runs", json=START).raise_for_status().json()["credential"]
    ahttp = httpx.AsyncClient(base_url=api, headers=http.headers, trust_env=False)

    def bare(text: str, n: int) -> str:
        permit = http.post("/attempts", **attempt(text, n)).json()["permit"]["id"]
        http.post(f"/permits/{permit}/receipt", json=RECEIPT).raise_for_status()
        return "noted"

    async def abare(text: str, n: int) -> str:
        permit = (await ahttp.post("/attempts", **attempt(text, n))).json()["permit"]["id"]
        (await ahttp.post(f"/permits/{permit}/receipt", json=RECEIPT)).raise_for_status()
        return "noted"

    run = andon.Andon().run(**START)
    blocking = asyncio.run(medians(calls, syncBare=bare, syncWrapped=run.gate(note)))
    awaited = asyncio.run(medians(calls, asyncBare=abare, asyncWrapped=run.gate(anote, name="note")))
    print(json.dumps(blocking | awaited))


if __name__ == "__main__":
    main(int(sys.argv[1]))
