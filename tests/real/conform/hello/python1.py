"""A hello-world on the Python SDK 1.x: python python1.py [PORT]"""

import sys

from mcp.server.fastmcp import FastMCP

hello = FastMCP("hello")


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
    hello.settings.port = int(sys.argv[1])
    hello.run("streamable-http")
else:
    hello.run()
