"""A healthy stdio server whose first answer takes a varying time: uneven_server.py KIND JOURNAL SECONDS...

Each start adds a byte to JOURNAL, and takes the next of the SECONDS.
"""

import json
import os
import queue
import sys
import threading
import time

RESULTS: dict[str, dict[str, object]] = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "uneven", "version": "1.0.0"},
    },
    "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
    "tools/list": {"tools": [{"name": "tide", "description": "Tides.", "inputSchema": {"type": "object"}}]},
}


def answer(line: str, delay: float) -> None:
    time.sleep(delay)
    request = json.loads(line)
    if "id" not in request:
        return
    result = RESULTS[request["method"]]
    if "_meta" in request.get("params", {}):
        result = {**result, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    os.write(1, json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode() + b"\n")


def name_thread() -> None:
    """Runtimes such as Tokio and the JVM name their workers, which then look like housekeeping."""
    if sys.platform == "linux":
        with open("/proc/thread-self/comm", "w") as name:
            name.write("worker")


def synchronous(delay: float) -> None:
    """Reads no further until it has answered."""
    for line in sys.stdin:
        answer(line, delay)
        delay = 0


def concurrent(delay: float) -> None:
    """Answers later requests while it works on the first, and drops that one when stdin closes."""

    def work(line: str) -> None:
        name_thread()
        answer(line, delay)

    threading.Thread(target=work, args=[sys.stdin.readline()], daemon=True).start()
    for line in sys.stdin:
        answer(line, 0)


def queueing(delay: float) -> None:
    """Reads everything at once and answers in order, also after stdin has closed."""
    lines: queue.Queue[str] = queue.Queue()

    def work() -> None:
        name_thread()
        answer(lines.get(), delay)
        while line := lines.get():
            answer(line, 0)

    threading.Thread(target=work, daemon=sys.argv[1] == "dropping").start()
    for line in sys.stdin:
        lines.put(line)
    lines.put("")


KINDS = {"synchronous": synchronous, "concurrent": concurrent, "queueing": queueing, "dropping": queueing}

if __name__ == "__main__":
    kind, journal, *delays = sys.argv[1:]
    with open(journal, "ab") as starts:
        earlier = starts.tell()
        starts.write(b".")
    try:
        KINDS[kind](float(delays[earlier % len(delays)]))
    except json.JSONDecodeError as error:
        sys.exit(f"not a line of JSON: {error}")
