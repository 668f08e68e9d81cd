#!/usr/bin/env bash
# Launch faults on the real Node.js, Python, uv, Java and C runtimes: runtimes.sh BINARY
# Go, .NET, Deno and Docker's command are included where they are installed. SHOW=1 prints each finding.
set -euo pipefail
# shellcheck source=tests/real/launch/common.sh
. "$(dirname "$0")/launch/common.sh"
command -v javac >/dev/null || need_programs default-jdk-headless
need_programs gcc

has() { command -v "$1" >/dev/null || ! echo "$1 is not installed: its cases are left out"; }

# Node.js
write node/healthy.mjs "console.error('Error reporting is off');" "$serve_js"
expect_launch connected '' -- node node/healthy.mjs
write node/keyless.mjs "console.error('Error: NOTES_KEY is not set');" "$serve_js"
expect_launch 'connected setting-complaint' NOTES_KEY -- node node/keyless.mjs
write node/package.json '{"name": "notes", "dependencies": {"@acme/kit": "1"}, "scripts": {"build": "tsc"}}'
write node/yarn.lock ''
write node/kit.cjs "require('@acme/kit/server');"
expect_launch 'failed dependency-missing' 'yarn install' -- node node/kit.cjs
expect_launch 'failed entrypoint-missing' 'yarn run build' -- node node/out/main.js
expect_launch 'failed entrypoint-missing' 'did you mean' -- node node/helthy.mjs
write node/key.mjs "if (!process.env.NOTES_KEY) throw new Error('You must provide NOTES_KEY');"
expect_launch 'failed env-missing' NOTES_KEY -- node node/key.mjs
write node/mixed.mjs "require('fs');"
expect_launch 'failed crashed-at-start' 'ES module' -- node node/mixed.mjs
write node/old.mjs "console.error('Notes requires Node.js 99 or higher.'); process.exit(1);"
expect_launch 'failed runtime-too-old' 'Node.js 99' -- node node/old.mjs
write node/deep.mjs "const dive = (n) => { if (!n) throw new RangeError('ledger torn'); dive(n - 1); };" 'dive(50);'
expect_launch 'failed crashed-at-start' 'RangeError: ledger torn' -- node node/deep.mjs
echo 'struct { int version, flags; void *handle; const char *file; void *load, *load2; const char *name; void *a, *b; } addon = {1};
  void node_module_register(void *); __attribute__((constructor)) static void start(void) { node_module_register(&addon); }' |
  gcc -shared -fPIC -xc -o node/addon.node -
write node/native.cjs "require('./addon.node');"
expect_launch 'failed dependency-incompatible' 'npm rebuild' -- node node/native.cjs
expect_launch 'failed wrong-cwd' 'npm --prefix' -- npm start

write node/port.mjs "import net from 'node:net'; import fs from 'node:fs';" \
  "const port = fs.existsSync('port') ? parseInt(fs.readFileSync('port', 'utf8')) : 0;" \
  "const server = net.createServer().listen(port, '127.0.0.1', () => fs.writeFileSync('port', server.address().port + ' open'));"
node node/port.mjs &
started+=($!)
wait_for port open
expect_launch 'stopped already-running' "process $!" -- node node/port.mjs
expect_launch 'failed port-in-use' "port $(cut -d' ' -f1 port)" -- node node/port.mjs --as-another-server

# Python
uv venv --quiet app/.venv
write "$(echo app/.venv/lib/*/site-packages)/kit.py" ''
write app/pyproject.toml '[project]' 'name = "app"' 'version = "1"'
write app/src/server.py 'import kit' "$serve_py"
expect_launch 'failed dependency-missing!' app/.venv/bin/python -- python3 app/src/server.py
expect_launch connected '' -- app/.venv/bin/python app/src/server.py
UV_OFFLINE=1 expect_launch 'failed dependency-missing!' --project -- uv run python app/src/server.py
write py/shadow/email.py 'import email.message'
expect_launch 'failed crashed-at-start' Rename -- python3 py/shadow/email.py
write py/args.py 'import argparse' 'parser = argparse.ArgumentParser()' 'parser.add_argument("--db", required=True)' 'parser.parse_args()'
expect_launch 'failed crashed-at-start' 'required: --db' -- python3 py/args.py
write py/group.py 'import asyncio, os' 'async def load(): os.environ["NOTES_URL"]' 'async def main():' \
  '    async with asyncio.TaskGroup() as group: group.create_task(load())' 'asyncio.run(main())'
expect_launch 'failed env-missing' NOTES_URL -- python3 py/group.py
write py/stale.py 'open("notes.lock", "x")' "$serve_py"
expect_launch 'failed port-in-use' 'cannot be restarted' -- python3 py/stale.py
write app/.venv/bin/notes "#!$work/app/.venv/bin/python" 'import kit' "$serve_py"
chmod +x app/.venv/bin/notes
cp -a app moved
mv app/.venv app/gone
expect_launch 'failed interpreter-not-found!' moved/.venv/bin/python -- moved/.venv/bin/notes
expect_launch 'failed entrypoint-missing' absent.py -- uv run --no-project absent.py

# As a client starts them: few variables, another PATH and another folder.
write lib/kit.py ''
PYTHONPATH=$work/lib expect_as_client 'failed env-not-inherited!' PYTHONPATH "{\"command\": \"python3\", \"args\": [\"$work/app/src/server.py\"]}"
expect_as_client 'failed wrong-cwd!' "$work/node/healthy.mjs" '{"command": "node", "args": ["node/healthy.mjs"]}'
write py/reader/server.py 'open("notes.db")' "$serve_py"
write py/reader/notes.db ''
expect_as_client 'failed wrong-cwd!' py/reader "{\"command\": \"python3\", \"args\": [\"$work/py/reader/server.py\"]}"
expect_as_client 'failed command-not-found!' "your shell's PATH" "{\"command\": \"node\", \"args\": [\"$work/node/healthy.mjs\"], \"env\": {\"PATH\": \"/none\"}}"
write node/bin.js '#!/usr/bin/env node' "$serve_js"
chmod +x node/bin.js
expect_as_client 'failed interpreter-not-found!' 'first on' "{\"command\": \"$work/node/bin.js\", \"env\": {\"PATH\": \"/none\"}}"

# Shell wrappers
write wrapper.sh 'set -u' "exec notes \"\$NOTES_HOME\""
expect_launch 'failed env-missing' NOTES_HOME -- bash wrapper.sh
expect_launch 'failed env-missing' NOTES_HOME -- sh wrapper.sh
expect_launch 'failed command-not-found' "notes\` was not found" --env NOTES_HOME=/ -- bash wrapper.sh
printf 'set -e\r\n\r\nnode\r\n' >crlf.sh
expect_launch 'failed interpreter-not-found' CRLF -- bash crlf.sh

# Native programs
echo 'int kit(void) { return 0; }' | gcc -shared -fPIC -xc -o libkit.so -
echo 'int kit(void); int main(void) { return kit(); }' | gcc -xc -o linked - -L. -lkit
expect_launch 'failed dependency-missing' libkit.so -- ./linked
echo 'int main(void) { return 0; }' | gcc -xc -o other-libc - -Wl,--dynamic-linker=/lib/ld-absent.so.1
expect_launch 'failed interpreter-not-found' loader -- ./other-libc

# Java
write java/Main.java 'class Kit {}' 'public class Main { public static void main(String[] arguments) { new Kit(); } }'
javac java/Main.java
rm java/Kit.class
expect_launch 'failed dependency-missing' Kit -- java -cp java Main
expect_launch 'failed entrypoint-missing' Other -- java -cp java Other
expect_launch 'failed entrypoint-missing' notes.jar -- java -jar target/notes.jar
printf '\143' | dd of=java/Main.class bs=1 seek=7 conv=notrunc status=none
expect_launch 'failed runtime-too-old' 'version 99' -- java -cp java Main

if has go; then
  export GOPROXY=off GOTOOLCHAIN=local GOCACHE=$cache/go
  write go/panics.go 'package main' 'func main() { panic("ledger torn") }'
  go build -o go/panics go/panics.go
  expect_launch 'failed crashed-at-start' 'panic: ledger torn' -- go/panics
  write go/imports.go 'package main' 'import _ "example.com/kit"' 'func main() {}'
  write go/go.mod 'module notes'
  expect_launch 'failed wrong-cwd' 'go -C' -- go run go/imports.go
  expect_launch 'failed dependency-missing' example.com/kit --cwd go -- go run imports.go
  expect_launch 'stopped unpinned-install' example.com/notes -- go run example.com/notes@latest
fi

if has dotnet; then
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
  expect_launch 'failed entrypoint-missing' Notes.dll -- dotnet bin/Notes.dll
  write net/Notes.dll ''
  write net/Notes.runtimeconfig.json '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "99.0.0"}}}'
  expect_launch 'failed runtime-too-old' '.NET 99' -- dotnet net/Notes.dll
fi

if has deno; then
  export DENO_NO_UPDATE_CHECK=1
  write deno/main.ts 'Deno.env.get("HOME");'
  expect_launch 'failed crashed-at-start' 'been given the permission' -- deno run deno/main.ts
  expect_launch 'stopped unpinned-install' npm:notes -- deno run -A npm:notes
fi

if has docker; then
  # No engine listens here, so no container is ever started.
  export DOCKER_HOST=unix://$work/absent.sock
  expect_launch 'failed docker-unavailable' 'Start Docker' -- docker run -i --rm notes:1
  write docker.sh 'exec docker run -it --rm notes:1'
  expect_launch 'failed docker-stdin' terminal -- sh docker.sh
fi

finish
