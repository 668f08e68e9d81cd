#!/usr/bin/env python3
"""Counts how often `check` finds fault with a healthy server whose first answer takes a varying time.

The same seed gives the same latencies, so two binaries can be compared. Exits with 1 if any run had a finding.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True
from uneven_server import KINDS  # noqa: E402

SERVER = Path(__file__).resolve().with_name("uneven_server.py")


@dataclass
class Outcome:
    kind: str
    codes: list[str]
    starts: int
    load: float


def latencies(chance: random.Random) -> list[float]:
    """Seconds for each start in turn: even, long-tailed, or growing and then quick, as a missing flush would seem."""
    shape = chance.choice(["even", "long-tailed", "growing"])
    if shape == "even":
        return [chance.uniform(0, 3) for _ in range(8)]
    if shape == "long-tailed":
        return [min(chance.lognormvariate(0, 0.8), 8) for _ in range(8)]
    first = chance.uniform(0.5, 1.5)
    return [first, first * chance.uniform(1.3, 2.2), chance.uniform(0, 0.4)]


def check(binary: Path, env: dict[str, str], kind: str, delays: list[float]) -> Outcome:
    with tempfile.TemporaryDirectory() as directory:
        journal = Path(directory, "starts")
        server = [sys.executable, "-S", str(SERVER), kind, str(journal), *(f"{delay:.3f}" for delay in delays)]
        command = [str(binary), "check", "--format", "json", "--", *server]
        done = subprocess.run(command, cwd=directory, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        findings = json.loads(done.stdout)["servers"][0]["findings"]
        codes = [finding["code"] for finding in findings if finding["severity"] != "note"]
        return Outcome(kind, codes, journal.stat().st_size, os.getloadavg()[0])


def measure(args: argparse.Namespace, env: dict[str, str]) -> list[Outcome]:
    chance = random.Random(args.seed)
    kinds = list(KINDS)
    with ThreadPoolExecutor(args.at_once) as pool:
        runs = [
            pool.submit(check, args.binary.resolve(), env, kinds[run % len(kinds)], latencies(chance))
            for run in range(args.runs)
        ]
        return [run.result() for run in runs]


def report(title: str, outcomes: list[Outcome]) -> None:
    faulted = sum(bool(outcome.codes) for outcome in outcomes)
    load = sum(outcome.load for outcome in outcomes) / len(outcomes)
    print(f"{title}: {faulted} of {len(outcomes)} runs had a finding; mean load {load:.1f} on {os.cpu_count()} cores")
    for kind in KINDS:
        own = [outcome for outcome in outcomes if outcome.kind == kind]
        codes = Counter(code for outcome in own for code in outcome.codes)
        starts = Counter(outcome.starts for outcome in own)
        print(f"  {kind}: findings {dict(codes)}, runs by starts {dict(sorted(starts.items()))}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--runs", type=int, default=500, help="with /proc, and as many without")
    parser.add_argument("--at-once", type=int, default=25)
    parser.add_argument("--spinners", type=int, default=os.cpu_count(), help="busy loops to run meanwhile")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    has_faulted = False
    with ExitStack() as stack:
        for _ in range(args.spinners):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
        for title, env in ("with /proc", {}), ("without /proc", {"MCPTRIAGE_NO_PROC": "1"}):
            outcomes = measure(args, env)
            report(title, outcomes)
            has_faulted |= any(outcome.codes for outcome in outcomes)
    return int(has_faulted)


if __name__ == "__main__":
    sys.exit(main())
