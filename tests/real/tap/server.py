"""An echo server on the official Python SDK: python server.py [streamable-http PORT | sse PORT]"""

import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("python-echo")


@server.tool()
def echo(text: str) -> str:
    """Returns its text."""
    return text


if len(sys.argv) == 3:
    server.run(transport=sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
