"""A server on the Python SDK 2 with one mistake in its tools: python server.py MISTAKE"""

import sys
from datetime import datetime
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field, field_validator

app = MCPServer("tides")


class Place(BaseModel):
    port: str
    nearby: list["Place"] = []


class Reading(BaseModel):
    at: datetime


class Known(BaseModel):
    port: str

    @field_validator("port")
    @classmethod
    def is_known(cls, port):
        raise ValueError("no such port")


def none(port: str, days: int = 1, note: str | None = None) -> list[Place]:
    return [Place(port=port, nearby=[Place(port="Bergen")])] * days


def nested_model(place: Place, days: int | None = None) -> str:
    return place.port


def fixed_tuple(position: tuple[float, float]) -> str:
    return "high at noon"


def python_pattern(port: Annotated[str, Field(pattern=r"(?i)^(?P<code>[a-z]{5})$")]) -> str:
    return port


def naive_time() -> Reading:
    return Reading(at=datetime(2027, 1, 2, 12))


def hidden_rule(place: Known) -> str:
    return place.port


def raises() -> str:
    return open("tides.db").read()


def error_as_text() -> str:
    return "Error: no data for that port"


app.tool(name="tide")(globals()[sys.argv[1]])
app.run()
