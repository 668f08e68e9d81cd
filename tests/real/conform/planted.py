"""A server on the Python SDK 2.x with a mistake of its author's: python planted.py MISTAKE PORT"""

import sys

from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings

mistake, port = sys.argv[1:]
planted = MCPServer("planted")


@planted.tool(name="say hello" if mistake == "names" else "greet")
def greet() -> str:
    """Says hello."""
    return "Hello"


@planted.resource("card" if mistake == "names" else "hello://card")
def card() -> str:
    return "Hello"


unguarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)
planted.run("streamable-http", port=int(port), transport_security=unguarded if mistake == "unguarded" else None)
