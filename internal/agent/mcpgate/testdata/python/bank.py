"""A bank on the newest SDK. Usage: bank.py JOURNAL [http]"""

import socket
import sys
from pathlib import Path

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("bank")


@server.tool()
def pay(amount: int) -> str:
    """Pays."""
    with Path(sys.argv[1]).open("a") as journal:
        print("pay", amount, file=journal)
    print("paying now", flush=True)
    return f"paid {amount}"


print("the bank is open", flush=True)
if sys.argv[2:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"listening at http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="warning")).run([listener])
else:
    server.run()
