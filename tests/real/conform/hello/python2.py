"""A hello-world on the Python SDK 2.x: python python2.py [PORT]"""

import sys

from mcp.server.mcpserver import MCPServer

hello = MCPServer("hello")


@hello.tool()
def greet(to: str) -> str:
    """Says hello."""
    return f"Hello, {to}"


@hello.prompt()
def greeting() -> str:
    return "Hello"


@hello.resource("hello://card")
def card() -> str:
    return "Hello"


if sys.argv[1:]:
    hello.run("streamable-http", port=int(sys.argv[1]))
else:
    hello.run()
