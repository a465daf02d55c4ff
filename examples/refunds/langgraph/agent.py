"""Settles a support ticket with LangGraph."""

import os

import httpx
from langchain_core.messages import AnyMessage, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langsmith import configure

from andon import Andon

configure(enabled=False)  # No traces are sent.

ticket = os.environ["TICKET"]
task = f"Settle ticket {ticket}."
run = Andon().run(factory="shop", policy="refunds", task=f"Settle ticket {ticket}", key=ticket)


@tool
@run.gate
def refund(order: str, amount: int) -> str:
    """Refund an amount of an order to its customer."""
    reply = httpx.post(os.environ["BANK_URL"] + "/refunds", json={"order": order, "amount": amount})
    return reply.raise_for_status().text


model = ChatOpenAI(model=os.environ["MODEL"], use_responses_api=False).bind_tools([refund])


def think(state: MessagesState) -> dict[str, list[AnyMessage]]:
    return {"messages": [model.invoke(state["messages"])]}


graph = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode([refund]))
graph.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")
print(graph.compile().invoke(MessagesState(messages=[HumanMessage(task)]))["messages"][-1].text)
run.complete()
