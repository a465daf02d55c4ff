"""A framework sees a gated function as it sees the function, and its context is no part of the action."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import agents
import pydantic_ai
import pytest
from agents.tool_context import ToolContext
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode, ToolRuntime
from pydantic_ai.models.test import TestModel

from conftest import Held, Shop


def test_openai_agents(shop: Shop) -> None:
    async def refund(context: "ToolContext[str]", order: str, amount: int = 5) -> str:
        """Refund an order.

        Args:
            order: Its number.
        """
        return context.context

    run = shop.run()
    plain, gated = agents.function_tool(refund), agents.function_tool(run.gate(refund))
    assert inspect.signature(run.gate(refund)) == inspect.signature(refund)
    assert (gated.name, gated.description) == (plain.name, plain.description)
    assert gated.params_json_schema == plain.params_json_schema

    async def invoke(arguments: str) -> Any:
        context = ToolContext("mine", tool_name="refund", tool_call_id="1", tool_arguments=arguments)
        return await gated.on_invoke_tool(context, arguments)

    assert asyncio.run(invoke('{"order": "7"}')) == "mine"
    assert shop.actions(run) == [({"order": "7", "amount": 5}, "SUCCEEDED", "mine")]


def test_langgraph(shop: Shop) -> None:
    def refund(
        order: str,
        config: RunnableConfig,
        runtime: ToolRuntime,
        state: Annotated[dict[str, Any], InjectedState],
        call: Annotated[str, InjectedToolCallId],
    ) -> str:
        """Refund an order."""
        return f"{call} {runtime.tool_call_id} {len(state['messages'])} {config['configurable']['desk']}"

    run = shop.run()
    gated, forbidden = tool(run.gate(refund)), tool("forbidden")(run.gate(refund, name="forbidden"))
    assert (gated.name, gated.description, gated.args) == ("refund", "Refund an order.", tool(refund).args)

    graph = StateGraph(MessagesState).add_node("tools", ToolNode([gated, forbidden])).add_edge(START, "tools")
    calls = [{"name": name, "args": {"order": "7"}, "id": name} for name in ("refund", "forbidden")]
    state = graph.compile().invoke(
        MessagesState(messages=[AIMessage("", tool_calls=calls)]), {"configurable": {"desk": 3}}
    )
    assert state["messages"][1].text == "refund refund 1 3"
    assert "It is not delegated." in state["messages"][2].text
    assert shop.actions(run) == [({"order": "7"}, "SUCCEEDED", "refund refund 1 3")]


def test_pydantic_ai(shop: Shop) -> None:
    def refund(context: pydantic_ai.RunContext[str], amount: int) -> str:
        """Refund an order.

        Args:
            amount: In cents.
        """
        return context.deps

    run = shop.run()
    gated = pydantic_ai.Tool[str](run.gate(refund))
    assert gated.tool_def == pydantic_ai.Tool[str](refund).tool_def

    agent = pydantic_ai.Agent(TestModel(), deps_type=str, tools=[gated])
    assert asyncio.run(agent.run("Go", deps="mine")).output == '{"refund":"mine"}'
    assert shop.actions(run) == [({"amount": 0}, "SUCCEEDED", "mine")]


def _in_openai_agents(function: Callable[[], str]) -> Awaitable[object]:
    context = ToolContext(None, tool_name="held", tool_call_id="1", tool_arguments="{}")
    return agents.function_tool(function).on_invoke_tool(context, "{}")


@pytest.mark.parametrize(
    "start",
    [
        _in_openai_agents,
        lambda function: tool(function).ainvoke({}),
        lambda function: pydantic_ai.Agent(TestModel(), tools=[function]).run("Go"),
    ],
    ids=["openai_agents", "langchain", "pydantic_ai"],
)
def test_a_blocking_tool_that_its_framework_cancels_never_acts(
    shop: Shop, start: Callable[[Callable[[], str]], Awaitable[object]]
) -> None:
    held = Held(shop)

    async def cancel() -> None:
        call = asyncio.ensure_future(start(held.tool))
        await asyncio.to_thread(held.paused.wait)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call  # Pydantic AI waits here until the thread has ended.
        await asyncio.to_thread(held.approve_in_vain)

    asyncio.run(cancel())
