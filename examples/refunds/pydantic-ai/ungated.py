"""Settles a support ticket with Pydantic AI."""

import os

import httpx
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

ticket = os.environ["TICKET"]
task = f"Settle ticket {ticket}."
agent = Agent(OpenAIChatModel(os.environ["MODEL"]))


@agent.tool_plain
async def refund(order: str, amount: int) -> str:
    """Refund an amount of an order to its customer."""
    async with httpx.AsyncClient(base_url=os.environ["BANK_URL"]) as bank:
        reply = await bank.post("/refunds", json={"order": order, "amount": amount})
    return reply.raise_for_status().text


print(agent.run_sync(task).output)
