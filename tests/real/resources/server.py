"""Resources and prompts on the Python SDK, with the one fault that the argument names."""

import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer

FAULT = sys.argv[1]
server = MCPServer("harbour")


@server.resource("sea://log")
def log() -> str:
    return Path("logbook.md").read_text() if FAULT == "missing-file" else "The lamp was trimmed at dusk."


@server.resource("sea://depths", mime_type="application/json")
def depths() -> str:
    return str({"quay": 4}) if FAULT == "repr" else '{"quay": 4}'


@server.resource("sea://tides/{port}")
def tides(port: str) -> str:
    return f"High water in {port} is at noon."


@server.prompt()
def forecast(port: str) -> str:
    return "Give the forecast for {port}." if FAULT == "unfilled" else f"Give the forecast for {port}."


@server.prompt()
def greeting(tone: str = "") -> str:
    return f"Greet the crew {tone.split()[0]}." if FAULT == "needs-optional" else "Greet the crew."


server.run()
