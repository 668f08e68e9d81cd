"""Reads scenarios, and writes the home folder that a group of them runs in."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import witness
from clients import Client
from model import Model
from witness import Json

# The sound server that each config also holds. It shows whether a fault costs the whole file.
CONTROL: Json = {"name": "control"}
# A scenario with one of these changes the whole home folder, so it shares that with no other.
UNSHARED = {"args", "edit", "entry", "file", "files", "folder", "shell"}


def load(file: Path | None) -> list[Json]:
    files = [file] if file else sorted((Path(__file__).parent / "scenarios").glob("*.json"))
    return [scenario for file in files for scenario in json.loads(file.read_text())]


def groups(scenarios: list[Json], size: int) -> list[list[Json]]:
    """The scenarios, in lists that can share one config."""
    alone = [[scenario] for scenario in scenarios if scenario.keys() & UNSHARED]
    shared = [scenario for scenario in scenarios if not scenario.keys() & UNSHARED]
    # VS Code validates schemas side by side, and can blame one server's tool for another's fault.
    invalid = [one for one in shared if one.get("may_fail") and "inputSchema" in json.dumps(one)]
    kinds = [[one for one in shared if one not in invalid], invalid]
    return alone + [kind[start : start + size] for kind in kinds for start in range(0, len(kind), size)]


def key(scenario: Json) -> str:
    """The name of the scenario's entry."""
    return str(scenario.get("key", scenario["name"]))


def spec(scenario: Json) -> Json:
    """What the witness is told."""
    return {"name": scenario["name"], **scenario.get("server", {})}


def prepare(client: Client, scenarios: list[Json], home: Path, model: Model) -> dict[str, str]:
    """Writes a home folder with a project in it, and gives the shell's variables."""
    first = scenarios[0]
    entries: dict[str, Json] = {}
    for number, scenario in enumerate(scenarios):
        (home / f"{number}.json").write_text(json.dumps(spec(scenario)))
        entries[key(scenario)] = entry(client, scenario, number, home, model)

    def fill(text: str) -> str:
        text = re.sub(r"<var:(\w+)>", lambda found: client.placeholder % found[1], text)
        return text.replace("<url>", model.url).replace("<home>", str(home))

    config = client.config(entries)
    if "edit" in first:
        pattern, replacement = first["edit"]
        config = re.sub(pattern, replacement, config, count=1)
    files = {**client.other_files, first.get("file", client.file): config}
    for name, text in first.get("files", {}).items():
        files[name] = (text if isinstance(text, str) else json.dumps(text)).replace('"<config>"', config)
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(fill(text))
    for name in ["tmp", "project/sub"]:
        (home / name).mkdir(parents=True, exist_ok=True)
    if first.get("git", "folder" in first):
        subprocess.run(["git", "init", "--quiet", "project"], cwd=home, env={"PATH": os.defpath}, check=True)

    node = shutil.which("node") or sys.exit("needs node")
    shell = {
        "HOME": str(home),
        "PATH": os.pathsep.join([os.path.dirname(node), os.defpath]),
        **dict.fromkeys(["TMPDIR", "XDG_RUNTIME_DIR", "CLAUDE_CODE_TMPDIR"], str(home / "tmp")),
        **client.env,
        **first.get("shell", {}),
    }
    return {name: fill(value) for name, value in shell.items() if value is not None}


def entry(client: Client, scenario: Json, number: int, home: Path, model: Model) -> Json:
    args = ["-S", "-B", witness.__file__, str(home / f"{number}.json"), *scenario.get("args", [])]
    stdio = {"command": sys.executable, "args": args}
    plain = {"url": f"{model.witness_url}/{number}"} if scenario.get("http") else stdio
    written = {**client.entry({**plain, **scenario.get("entry", {})}), **scenario.get("set", {})}
    renames = scenario.get("rename", {})
    return {renames.get(name, name): value for name, value in written.items() if name not in scenario.get("drop", [])}
