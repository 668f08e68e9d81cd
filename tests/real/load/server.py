"""A server on the Python SDK 2 with a mistake that needs load or time: python server.py MISTAKE [--http]

Over HTTP it prints its URL.
"""

import asyncio
import socket
import sqlite3
import sys
import time

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

app = MCPServer("echo", log_level="WARNING")
history = []
database = sqlite3.connect(":memory:")


async def none(text: str) -> str:
    return text


async def shared_variable(text: str) -> str:
    history.append(text)
    await asyncio.sleep(0.05)
    return history[-1]


async def leak(text: str) -> str:
    history.append(text * 5000)
    return text


async def blocks(text: str) -> str:
    time.sleep(0.5)
    return text


async def closes_database(text: str) -> str:
    try:
        return database.execute("select ?", [text]).fetchone()[0]
    except sqlite3.Error as error:
        raise ToolError(str(error)) from error
    finally:
        database.close()


mistake = sys.argv[1]
app.tool(name="echo", description="Returns its text.")(globals().get(mistake, none))

if "--http" in sys.argv:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(app.streamable_http_app(), log_level="warning")).run([listener])
else:
    app.run()
