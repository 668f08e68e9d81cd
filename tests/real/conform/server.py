"""A server on the Python SDK: python server.py [http]. Over HTTP it prints its URL."""

import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

harbour = MCPServer("harbour", version="1.0.0")


@harbour.tool()
def tide() -> str:
    """The next tide."""
    return "High water at noon"


if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(harbour.streamable_http_app(), log_level="error")).run([listener])
else:
    harbour.run()
