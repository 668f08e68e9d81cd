"""What the valid replies lack: members that belong elsewhere, other messages, and a request for input."""

from replies import ANNOTATIONS, BYTES, ICONS, LEGACY, MODERN, Json

TASK = {"taskId": "t1", "status": "working", "createdAt": "2026-01-12T15:00:58Z",
        "lastUpdatedAt": "2026-01-12T15:00:58Z", "ttl": None}

# By the name of an object, members from the other era or from an object like it.
STRAYS: dict[str, Json] = {
    "result": {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", "nextCursor": "last", "isError": False,
               "requestState": "s", "inputRequests": {}, "task": TASK, "toolResult": "Rain", "content": [],
               "serverInfo": {"name": "weather", "version": "1"}},
    "_meta": {"progressToken": 1, "io.modelcontextprotocol/related-task": {"taskId": "t1"},
              "io.modelcontextprotocol/serverInfo": {"name": "weather", "version": "1"},
              "io.modelcontextprotocol/subscriptionId": 1},
    "capabilities": {"tasks": {"list": {}}, "extensions": {"com.example/alerts": {}}, "roots": {}, "sampling": {}},
    "tools": {"execution": {"taskSupport": "optional"}, "subscribe": True},
    "content": {"text": "Rain", "mimeType": "text/plain", "icons": ICONS, "uri": "weather://today"},
    "resource": {"text": "Rain", "blob": BYTES, "annotations": ANNOTATIONS},
    "resourceTemplates": {"uri": "weather://today", "size": 1},
    "prompts": {"annotations": ANNOTATIONS},
    "outputSchema": {"$schema": "https://json-schema.org/draft/2020-12/schema"},
}

FIELDS = {
    "note": {"type": "string", "title": "Note", "description": "A remark", "format": "email", "minLength": 1, "default": "a"},
    "days": {"type": "integer", "minimum": 1, "maximum": 7, "default": 1},
    "wind": {"type": "boolean", "default": False},
    "unit": {"type": "string", "enum": ["C"], "default": "C"},
    "coast": {"type": "string", "oneOf": [{"const": "w", "title": "West"}]},
    "hours": {"type": "array", "items": {"type": "string", "enum": ["noon"]}, "minItems": 1, "default": ["noon"]},
    "seas": {"type": "array", "items": {"anyOf": [{"const": "n", "title": "North"}]}},
}
FORM = {"method": "elicitation/create", "params": {
    "mode": "form", "message": "Which forecast?",
    "requestedSchema": {"type": "object", "properties": FIELDS, "required": ["unit"]}}}

NOTIFICATIONS: list[Json] = [
    {"method": "notifications/message", "params": {"level": "info", "logger": "radar", "data": "Looking"}},
    {"method": "notifications/progress", "params": {"progressToken": "p", "progress": 1, "total": 2, "message": "Half"}},
    {"method": "notifications/resources/updated", "params": {"uri": "weather://today"}},
    {"method": "notifications/prompts/list_changed", "params": {"_meta": {}}},
]

# What the server sends ahead of a call's reply.
ASIDES: dict[str, list[Json]] = {
    LEGACY: [*NOTIFICATIONS, {"id": "a", "method": "ping", "params": {}}],
    MODERN: NOTIFICATIONS,
}
