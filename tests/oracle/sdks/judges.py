"""Gives the same servers to each SDK's client and to mcptriage."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from replies import CALL, MODERN, PROMPT, RESOURCE, Json, last_pages, replies

HERE = Path(__file__).resolve().parent
TIMEOUT = 5  # seconds; an SDK drops a reply whose envelope it refuses, and then waits this long
JOBS = 4  # servers at once, for each judge
INSPECTED = {"resources/read": ["--uri", RESOURCE["uri"]], "prompts/get": ["--prompt-name", PROMPT["name"]]}
SDK_NAMES = {"ts1": r"TypeScript(?! 2)", "ts2": r"TypeScript(?! 1)", "py": "Python"}

Refusals = dict[str, str | None]  # by SDK, its words, or None where it accepts


@dataclass(frozen=True)
class Server:
    revision: str
    method: str  # the one whose reply is in question
    command: list[str]

    @staticmethod
    def stage(file: Path, revision: str, method: str, messages: list[Json]) -> "Server":
        script = {"replies": replies(revision), "last_pages": last_pages(revision), "method": method, "messages": messages}
        file.write_text(json.dumps(script), encoding="utf-8")
        return Server(revision, method, [sys.executable, "-I", "-S", str(HERE / "server.py"), str(file)])


@dataclass(frozen=True)
class Report:
    command: list[str]
    status: int | None  # None if it hung
    findings: list[tuple[str, str]]  # the severity and code of each error and warning, from `check` only
    output: str

    def codes(self, severity: str) -> set[str]:
        return {code for level, code in self.findings if level == severity}

    def named_sdks(self) -> set[str]:
        """Those that it says refuse something."""
        phrases = " ".join(re.findall(r"refused by the (.*?) SDK", self.output))
        return {sdk for sdk, name in SDK_NAMES.items() if re.search(name, phrases)}


@dataclass(frozen=True)
class Judges:
    binary: str
    sdks: Path
    home: Path

    def judge(self, servers: list[Server]) -> list[tuple[Refusals, Report]]:
        with ThreadPoolExecutor(2) as drivers, ThreadPoolExecutor(JOBS) as checks:
            typescript = drivers.submit(self.ask_sdks, ["node", str(HERE / "clients.mjs"), str(self.sdks)], servers)
            python = drivers.submit(self.ask_sdks, [str(self.sdks / "py/bin/python"), "-I", str(HERE / "clients.py")], servers)
            reports = list(checks.map(self.ask_mcptriage, servers))
        return [(ts | py, report) for ts, py, report in zip(typescript.result(), python.result(), reports, strict=True)]

    def ask_sdks(self, driver: list[str], servers: list[Server]) -> list[Refusals]:
        job = {"servers": [vars(server) for server in servers], "call": CALL, "uri": RESOURCE["uri"], "prompt": PROMPT["name"],
               "timeout": TIMEOUT, "jobs": JOBS, "modern": MODERN}
        done = self.execute(driver, json.dumps(job))
        if done.returncode:
            raise RuntimeError(f"{shlex.join(driver)} failed:\n{done.stderr[-2000:]}")
        refusals: list[Refusals] = json.loads(done.stdout)
        return refusals

    def ask_mcptriage(self, server: Server) -> Report:
        if server.method in INSPECTED:
            era = "modern" if server.revision == MODERN else "legacy"
            command = [self.binary, "inspect", *server.command, "--", "--protocol-era", era,
                       "--method", server.method, *INSPECTED[server.method]]
        else:
            # With --allow-write, a mutated annotation is judged as a shape, and does not stop the call.
            command = [self.binary, "check", "--protocol", server.revision, "--call", CALL["name"],
                       "--args", json.dumps(CALL["arguments"]), "--allow-write", "--timeout", str(TIMEOUT),
                       "--format", "json", "--", *server.command]
        try:
            done = self.execute(command, timeout=20 * TIMEOUT)
        except subprocess.TimeoutExpired:
            return Report(command, None, [], "")
        if server.method in INSPECTED or done.returncode not in (0, 1):
            return Report(command, done.returncode, [], done.stderr)
        found = [finding for finding in json.loads(done.stdout)["servers"][0]["findings"] if finding["severity"] != "note"]
        lines = [line for finding in found for line in (finding["message"], *finding["evidence"])]
        return Report(command, done.returncode, [(finding["severity"], finding["code"]) for finding in found], "\n".join(lines))

    def execute(self, command: list[str], stdin: str = "", timeout: float | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout, cwd=self.home, check=False,
                              env={"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"})
