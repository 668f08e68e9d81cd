"""Generates scenarios that each change one thing in a sound config."""

import re
from collections.abc import Iterator
from typing import Any

from clients import Client
from witness import Json

VALUES: Json = {
    "null": None,
    "true": True,
    "false": False,
    "number": 60000,
    "fraction": 60000.5,
    "negative": -1,
    "digits": "60000",
    "blank": "",
    "list": [],
    "strings": ["echo"],
    "numbers": [1],
    "table": {},
    "string-table": {"A": "1"},
    "number-table": {"A": 1},
    "null-table": {"A": None},
}
# Each client also gets fields that only the others know, since people copy entries between them.
COMMON = ["type", "cwd", "env", "timeout", "enabled", "disabled", "colour"]
STDIO = ["command", "args", "url", "headers"]
HTTP = ["url", "headers", "oauth", "command", "args"]
OWN = {
    "claude-code": ["headersHelper", "alwaysLoad"],
    "codex": ["env_vars", "http_headers", "bearer_token_env_var", "startup_timeout_sec", "required", "enabled_tools"],
    "gemini-cli": ["trust", "description", "includeTools", "excludeTools"],
    "opencode": ["environment"],
    "copilot-cli": ["tools"],
    "vscode": ["envFile", "dev"],
}
TYPES = ["stdio", "local", "http", "remote", "sse", "streamable-http", "streamable_http", "streamableHttp", "HTTP", "ws"]
# No two become one name when a client replaces their punctuation.
KEYS = ["a.b", "c d", "e/f", "@g/h", "i:j", "k__l", "A", "1", "-a", "é", "日本", "", "n" * 70]
JSON_EDITS = {
    "line-comment": [r"^\{", "{ // mine"],
    "block-comment": [r"^\{", "{ /* mine */"],
    "hash-comment": [r"^\{", "{ # mine"],
    "trailing-comma": [r"\}\s*\}$", "},}"],
    "single-quotes": [r'"control"', "'control'"],
    "bare-key": [r'"control"', "control"],
    "text-after": [r"$", "}"],
    "duplicate-entry": [r"\{\n  ", '{"control": {}, '],
    "duplicate-servers-key": [r'^\{\n ("\w+")', r"{\1: {}, \1"],
    "emptied-by-duplicate": [r'(?s)^\{\n ("\w+")(.*)\}$', r"{\1\2, \1: {}}"],
    "unknown-setting": [r"^\{", '{"colour": "red",'],
    "servers-in-list": [r'(?s)^\{\n ("\w+"):(.*)\}$', r"{\1: [\2]}"],
    "root-in-list": [r"(?s)^(.*)$", r"[\1]"],
    **{
        f"{name}-entry": [r"\{\n  ", f'{{"other": {value}, ']
        for name, value in {"null": "null", "string": '"x"', "list": "[]", "empty": "{}", "false": "false"}.items()
    },
}
TOML_EDITS = {
    "line-comment": ["^", "// mine\n"],
    "hash-comment": ["^", "# mine\n"],
    "trailing-comma": [r"\}\n", ",}\n"],
    "duplicate-entry": [r"$", '\ncontrol = {command = "true"}'],
    "duplicate-servers-key": [r"^(.*\n)", r"\1\1"],
    "unknown-setting": ["^", 'colour = "red"\n'],
    "servers-in-list": [r"^(.*)", r"[\1]"],
    **{
        f"{name}-entry": [r"$", f"\nother = {value}"]
        for name, value in {"string": '"x"', "list": "[]", "empty": "{}", "false": "false"}.items()
    },
}


def mutations(client: Client, pattern: str) -> list[Json]:
    generated = [*fields(client, http=False), *fields(client, http=True), *names(), *syntax(client)]
    return [scenario for scenario in generated if re.search(pattern, scenario["name"])]


def fields(client: Client, http: bool) -> Iterator[Json]:
    def scenario(label: str, **change: Any) -> Json:
        return {"name": f"{'http' if http else 'stdio'}-{label}", "http": http, **change}

    values = {name: value for name, value in VALUES.items() if "null" not in name or not is_toml(client)}
    for field in [*COMMON, *(HTTP if http else STDIO), *OWN.get(client.id, [])]:
        for name, value in values.items():
            yield scenario(f"{field}-{name}", set={field: value})
    for field in ["type", "url" if http else "command"]:
        yield scenario(f"{field}-missing", drop=[field])
    for word in TYPES:
        yield scenario(f"type-is-{word}", set={"type": word})


def names() -> Iterator[Json]:
    return ({"name": f"name-{number}", "key": key} for number, key in enumerate(KEYS))


def syntax(client: Client) -> Iterator[Json]:
    edits = {"byte-order-mark": ["^", "\ufeff"], **(TOML_EDITS if is_toml(client) else JSON_EDITS)}
    return ({"name": f"file-{name}", "edit": edit} for name, edit in edits.items())


def is_toml(client: Client) -> bool:
    return client.file.endswith(".toml")
