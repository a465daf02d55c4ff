"""Settles a support ticket with the OpenAI Agents SDK."""

import os

import httpx
from agents import Agent, Runner, function_tool, set_default_openai_api, set_tracing_disabled

from andon import Andon

set_default_openai_api("chat_completions")
set_tracing_disabled(True)

ticket = os.environ["TICKET"]
task = f"Settle ticket {ticket}."
run = Andon().run(factory="shop", policy="refunds", task=f"Settle ticket {ticket}", key=ticket)


@function_tool
@run.gate
async def refund(order: str, amount: int) -> str:
    """Refund an amount of an order to its customer."""
    async with httpx.AsyncClient(base_url=os.environ["BANK_URL"]) as bank:
        reply = await bank.post("/refunds", json={"order": order, "amount": amount})
    return reply.raise_for_status().text


agent = Agent(name="Support", model=os.environ["MODEL"], tools=[refund])
print(Runner.run_sync(agent, task).final_output)
run.complete()
