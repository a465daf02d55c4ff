"""A bank on the low-level API, which is all that the first SDKs had. Usage: lowlevel.py JOURNAL"""

# The linters have the newest SDK, where this API has changed.
# mypy: disable-error-code="attr-defined, call-arg, untyped-decorator"

import sys
from pathlib import Path
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.types import TextContent, Tool

server = Server("bank")


def record(line: str) -> None:
    with Path(sys.argv[1]).open("a") as journal:
        print(line, file=journal)


@server.list_tools()
async def list_tools() -> list[Tool]:
    schema = {"type": "object", "properties": {"amount": {"type": "integer"}}}
    return [Tool(name="pay", description="Pays.", inputSchema=schema)]


@server.call_tool()
async def pay(name: str, arguments: dict[str, Any]) -> list[TextContent]:
    record(f"{name} {arguments['amount']}")
    print("paying now", flush=True)
    return [TextContent(type="text", text=f"paid {arguments['amount']}")]


async def main() -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


print("the bank is open", flush=True)
anyio.run(main)
