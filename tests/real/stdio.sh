#!/usr/bin/env bash
# stdio.sh BINARY: framing, silence and locks, with the buffers and event loops of real Node.js and Python.
set -euo pipefail
# shellcheck source=tests/real/launch/common.sh
. "$(dirname "$0")/launch/common.sh"
unset PYTHONUNBUFFERED PYTHONUTF8 PYTHONIOENCODING

write answer.cjs '
exports.answer = ({ id, method }) => id === undefined ? undefined : { jsonrpc: "2.0", id, ...{
  initialize: { result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "n", version: "1" } } },
  "tools/list": { result: { tools: [{ name: "tide", description: "Tides.", inputSchema: { type: "object" } }] } },
}[method] ?? { error: { code: -32601, message: "Method not found" } } };
exports.send = (message) => message && console.log(JSON.stringify(message));
exports.lines = (handle) => require("readline").createInterface(process.stdin).on("line", (line) => handle(JSON.parse(line)));'
write answer.py '
import json, sys
RESULTS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "p", "version": "1"}},
    "tools/list": {"tools": [{"name": "tide", "description": "\u6f6e", "inputSchema": {"type": "object"}}]},
}
def replies():
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = RESULTS.get(message["method"])
            body = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
            yield json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}, ensure_ascii=False)'

# judge 'VERDICT [CODE[!]]...' ARGUMENT...: with process inspection, and without it as on macOS.
judge() {
  local blind got
  for blind in -uMCPTRIAGE_NO_PROC MCPTRIAGE_NO_PROC=1; do
    got=$(env "$blind" "$binary" check --format json "${@:2}" </dev/null | outcome '.severity != "note"') || true
    expect "$blind ${*:2}" "$1" "$got"
  done
}

in_node() {
  write server.cjs 'const { answer, send, lines } = require("./answer.cjs");' "$2"
  judge "$1" -- node server.cjs
}

in_python() {
  write server.py 'from answer import replies' "$2"
  judge "$1" "${@:3}" -- python3 server.py
}

in_node connected 'lines((m) => setTimeout(send, m.method === "initialize" ? 1500 : 0, answer(m))).on("close", process.exit);'
in_node connected 'const ready = new Promise((done) => require("child_process").exec("sleep 1.5", done));
  lines((m) => ready.then(() => send(answer(m)))).on("close", process.exit);'
in_node connected 'const { Worker } = require("worker_threads");
  const ready = new Promise((done) => new Worker("setTimeout(() => {}, 1500)", { eval: true }).on("exit", done));
  lines((m) => ready.then(() => send(answer(m))));'
in_node 'failed stdout-noise' 'lines((m) => { console.log(m); send(answer(m)); });'
in_node 'failed invalid-json' 'lines((m) => console.log(answer(m)));'
in_node 'failed reply-to-notification' 'lines((m) => console.log(JSON.stringify(answer(m))));'
in_node 'failed stdout-unflushed' 'process.stdout.cork(); lines((m) => send(answer(m))).on("close", () => process.stdout.uncork());'
in_python 'failed stdout-unflushed!' 'for reply in replies(): print(reply)'
in_python 'failed invalid-json' 'for reply in replies(): print(reply.encode(), flush=True)'
in_python 'failed not-utf8!' 'for reply in replies(): print(reply, flush=True)' --env PYTHONIOENCODING=cp1252

write prompt.py 'import getpass' 'while True: getpass.getpass()'
confirm "getpass is taken for a prompt" grep -q 'waits for a person' <("$binary" check -- python3 prompt.py)

# beside_live_copy STATEMENT: two copies of a server that runs it as it starts.
beside_live_copy() {
  rm -f live.log
  write locking.py 'import fcntl, sqlite3, sys' "$1" 'print("locked", file=sys.stderr, flush=True)' 'sys.stdin.read()'
  local stdin
  exec {stdin}> >(exec python3 locking.py 2>live.log)
  wait_for live.log locked
  expect_launch 'stopped already-running' "$PWD/notes.db" --timeout 3 -- python3 locking.py
  exec {stdin}>&-
  wait $!
}

beside_live_copy 'file = open("notes.db", "w"); fcntl.lockf(file, fcntl.LOCK_EX)'
beside_live_copy 'db = sqlite3.connect("notes.db", timeout=60); db.execute("begin exclusive")'
finish
