"""A hello-world on FastMCP: python fast.py [PORT]"""

import sys

from fastmcp import FastMCP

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
    hello.run("http", port=int(sys.argv[1]))
else:
    hello.run()
