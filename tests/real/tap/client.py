"""The official Python client: python client.py legacy|auto|2026-07-28 (URL | COMMAND...)"""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(mode, target, *args):
    server = target if target.startswith("http://") else StdioServerParameters(command=target, args=list(args))
    async with Client(server, mode=mode) as client:
        await client.list_tools()
        result = await client.call_tool("echo", {"text": "MCP_OK_2026"})
        print(result.content[0].text)


asyncio.run(main(*sys.argv[1:]))
