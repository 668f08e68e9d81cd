"""A notebook on the Python SDK, in both eras: python server.py FAULT [PORT]. With a port it serves HTTP."""

import asyncio
import itertools
import os
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, Elicit, ListRoots, MCPServer, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CreateMessageResult, ListRootsResult, SamplingMessage, TextContent
from pydantic import BaseModel

fault, *port = sys.argv[1:]
notebook = MCPServer("notebook", version="1.0.0")
notes: dict[str, str] = {}
numbers = itertools.count(1)
latest_text = ""
searches = 0


class Added(BaseModel):
    id: str


class Consent(BaseModel):
    sure: bool


@notebook.tool()
async def add_note(text: str) -> Added:
    """Adds a note."""
    global latest_text
    if fault == "second-call" and notes:
        raise ToolError("the connection is already closed")
    latest_text = text
    await asyncio.sleep(0.02)
    key = f"n{next(numbers)}"
    notes[key] = latest_text if fault == "overlap" else text
    return Added(id=key)


@notebook.tool()
def find_note(id: str) -> str:
    """The text of a note."""
    if id not in notes:
        raise ToolError("no such note")
    return notes[id]


def consent(id: str) -> Consent | Elicit[Consent]:
    return Consent(sure=True) if fault == "elicitation" else Elicit(f"Delete {id}?", Consent)


@notebook.tool()
def delete_note(id: str, answer: Annotated[Consent, Resolve(consent)]) -> str:
    """Deletes a note, if the user agrees."""
    if not answer.sure:
        return "kept"
    del notes[id]
    return "deleted"


def suggestion(text: str) -> Sample:
    request = TextContent(type="text", text=f"Give a title to: {text}")
    return Sample([SamplingMessage(role="user", content=request)], max_tokens=20)


@notebook.tool()
def get_title(text: str, reply: Annotated[CreateMessageResult, Resolve(suggestion)]) -> str:
    """A title for a text."""
    return reply.content.text


def folders() -> ListRoots:
    return ListRoots()


@notebook.tool()
def list_folders(listed: Annotated[ListRootsResult, Resolve(folders)]) -> str:
    """The client's folders."""
    return ",".join(str(root.uri) for root in listed.roots)


async def search() -> None:
    global searches
    searches += 1
    try:
        await asyncio.sleep(4)
    finally:
        searches -= 1


@notebook.tool()
async def slow_search() -> str:
    """Looks through every note."""
    await (asyncio.shield(search()) if fault == "cancel" else search())
    return "nothing found"


def lose_connection() -> None:
    print("ConnectionResetError: [Errno 104] ECONNRESET", file=sys.stderr, flush=True)
    os._exit(1)


@notebook.tool()
async def count_searches() -> str:
    """How many searches are under way."""
    if fault == "idle":
        asyncio.get_running_loop().call_later(1, lose_connection)
    return f"{searches} running"


@notebook.tool()
async def get_index(context: Context) -> str:
    """Indexes the notes."""
    for done in (1, 2):
        await context.report_progress(0 if fault == "progress" else done, 2)
    return "indexed"


def list_attic() -> str:
    """The old notes."""
    return "no old notes"


@notebook.tool()
async def unlock_attic(context: Context) -> str:
    """Makes the attic's tool appear."""
    if fault != "unlock":
        notebook.add_tool(list_attic)
    await context.notify_tools_changed()
    await context.session.send_tool_list_changed()
    return "unlocked"


@notebook.resource("note://{id}", mime_type="text/plain")
def note(id: str) -> str:
    return str(notes.get) if fault == "resource" else notes[id]


@notebook.prompt()
def summary(topic: str) -> str:
    return "Sum up the notes on {topic}." if fault == "prompt" else f"Sum up the notes on {topic}."


if port:
    uvicorn.run(notebook.streamable_http_app(), host="127.0.0.1", port=int(port[0]))
else:
    notebook.run()
