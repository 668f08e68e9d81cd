"""Servers on the Python SDK, sound and with the usual mistakes, each under its own path. Usage: servers.py PORT"""

import sys
from contextlib import asynccontextmanager
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from pydantic import Field
from starlette.applications import Starlette
from starlette.routing import Mount


def make():
    server = MCPServer("echo")

    @server.tool()
    def echo(text: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Text"})]) -> str:
        """Returns its text."""
        return text

    return server


sound, mounted, rooted, unstarted = make(), make(), make(), make()


@asynccontextmanager
async def lifespan(_):
    async with sound.session_manager.run(), mounted.session_manager.run(), rooted.session_manager.run():
        yield


routes = [
    *sound.streamable_http_app().routes,
    Mount("/mounted", mounted.streamable_http_app()),
    Mount("/rooted", rooted.streamable_http_app(streamable_http_path="/")),
    Mount("/unstarted", unstarted.streamable_http_app()),
]
uvicorn.run(Starlette(routes=routes, lifespan=lifespan), host="127.0.0.1", port=int(sys.argv[1]))
