"""Runs scenarios with a real client or with mcptriage, each time in a new home folder."""

import hashlib
import json
import re
import subprocess
import tempfile
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path

import witness
from clients import Client
from model import Model
from scenario import CONTROL, key, prepare, spec
from witness import Json

SECONDS = 150


@dataclass(frozen=True)
class Outcome:
    """What became of one scenario's server, what became of the sound one beside it, and what the server saw."""

    server: str
    neighbour: str
    seen: Json


def is_fine(result: str) -> bool:
    return result.split()[0] in ("works", "connected")


@dataclass(frozen=True)
class Side(ABC):
    homes: Path
    installed: Path

    @abstractmethod
    def command(self, client: Client) -> list[str]: ...

    @abstractmethod
    def results(self, scenarios: list[Json], output: str, requests: list[Json]) -> list[str]: ...

    def run(self, client: Client, group: list[Json]) -> list[Outcome]:
        """Runs scenarios in one config, beside a sound server. If that is lost too, each is run alone."""
        scenarios = [*group, CONTROL]
        label = re.sub(r"[^\w-]", "-", group[0]["name"])[:60]
        home = Path(tempfile.mkdtemp(prefix=f"{client.id}.{label}.{type(self).__name__}.", dir=self.homes))
        with Model(home) as model:

            def fill(text: str) -> str:
                return text.replace("<url>", model.url).replace("<clients>", str(self.installed))

            env = {name: fill(value) for name, value in prepare(client, scenarios, home, model).items()}
            command = [fill(word) for word in self.command(client)]
            output = execute(command, env, home, home / group[0].get("folder", "project"))
            model.shutdown()
        (home / "model.json").write_text(json.dumps(model.requests))
        *results, neighbour = self.results(scenarios, output, model.requests)
        if len(group) > 1 and not is_fine(neighbour):
            return [outcome for scenario in group for outcome in self.run(client, [scenario])]
        return [Outcome(result, neighbour, seen(group[n], home, n)) for n, result in enumerate(results)]


@dataclass(frozen=True)
class RealClient(Side):
    cache: Path | None

    def command(self, client: Client) -> list[str]:
        program, *args = client.command
        return [program if program.startswith("<clients>") else f"<clients>/node_modules/{program}", *args]

    def results(self, scenarios: list[Json], output: str, requests: list[Json]) -> list[str]:
        sent = json.dumps([request.get("tools") for request in requests])
        offered = ([tool["description"] in sent for tool in witness.tools(spec(one))] for one in scenarios)
        return ["works" if all(tools) else "loses a tool" if any(tools) else "fails" for tools in offered]

    def recall(self, client: Client, group: list[Json]) -> list[Outcome]:
        """As `run`, but only for the scenarios that the cache lacks."""
        if self.cache is None:
            return self.run(client, group)
        texts = (json.dumps([client.package, {**scenario, "quick": None}], sort_keys=True) for scenario in group)
        files = [self.cache / hashlib.sha256(text.encode()).hexdigest() for text in texts]
        if new := {file: scenario for file, scenario in zip(files, group, strict=True) if not file.exists()}:
            for file, outcome in zip(new, self.run(client, list(new.values())), strict=True):
                file.write_text(json.dumps(asdict(outcome)))
        return [Outcome(**json.loads(file.read_text())) for file in files]


@dataclass(frozen=True)
class Mcptriage(Side):
    binary: Path

    def command(self, client: Client) -> list[str]:
        return [str(self.binary), "check", "--client", client.id, "--yes", "--trust-project", "--format", "json"]

    def results(self, scenarios: list[Json], output: str, requests: list[Json]) -> list[str]:
        rows = json.loads(output or "{}").get("servers", [])
        for row in rows:
            row["name"] = re.sub(r"^plugin:[^:]+:", "", row["name"])
        names = [key(scenario) for scenario in scenarios]
        # A file that yields no server has a row under its own name.
        file_rows = [row for row in rows if row["name"] not in names]
        return [verdict([row for row in rows if row["name"] == name] or file_rows) for name in names]


def verdict(rows: list[Json]) -> str:
    """The verdict on a name. Where several files have it, the client needs only one entry to work."""
    if not rows:
        return "no report"
    order = {"connected": 0, "skipped": 2}
    row = min(rows, key=lambda row: order.get(row["verdict"], 1))
    word = row["verdict"]
    findings = sorted({f"{finding['severity']} {finding['code']}" for finding in row["findings"]})
    return f"{word} ({', '.join(findings)})" if findings else str(word)


def execute(command: list[str], env: dict[str, str], home: Path, folder: Path) -> str:
    """Gives the command's output. Nothing that it starts outlives it."""
    limited = ["unshare", "--pid", "--fork", "--mount-proc", "timeout", "--kill-after=2", str(SECONDS), *command]
    with (home / "stdout").open("w") as out, (home / "stderr").open("w") as err:
        subprocess.run(limited, env=env, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
    return (home / "stdout").read_text(errors="replace")


def seen(scenario: Json, home: Path, number: int) -> Json:
    """How the scenario's server was started and greeted, by topic."""
    log = home / f"{number}.log"
    log.touch()
    events = [json.loads(line) for line in log.read_text().replace(str(home), "<home>").splitlines()]
    start: Json = next((event["start"] for event in events if "start" in event), {"args": [], "cwd": None, "env": {}})
    messages = [event["message"] for event in events if event.get("message")]
    asked = [message["params"]["protocolVersion"] for message in messages if message.get("method") == "initialize"]
    names = [*scenario.get("shell", {}), *scenario.get("entry", {}).get("env", {}), *scenario.get("watch", [])]
    return {
        "args": dict(zip(map(str, scenario.get("args", [])), start["args"], strict=False)),
        "env": {name: start["env"].get(name) for name in names},
        "cwd": {"folder": start["cwd"]},
        "opening": {"method": messages and messages[0].get("method"), "version": asked and asked[0]},
    }
