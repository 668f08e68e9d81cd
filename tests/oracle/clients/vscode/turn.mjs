// One turn of VS Code: opens ~/project in code-server and a headless Chromium, and ends when the
// extension has offered the tools to the model. It runs on code-server's own Node.

import { spawn } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const codeServer = join(process.execPath, "../../share/code-server/out/node/entry.js");
const extensions = join(tmpdir(), "extensions");
const done = join(tmpdir(), "turn-done");

async function startEditor() {
  const options = [
    "--auth=none",
    "--bind-addr=127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
    `--extensions-dir=${extensions}`,
    // Where the desktop build keeps its `mcp.json`.
    `--user-data-dir=${join(homedir(), ".config/Code")}`,
  ];
  // An editor that is opened from its icon does not run in the project.
  const editor = spawn(process.execPath, [codeServer, ...options], { cwd: "/", stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(editor.stdout)) {
    const url = /listening on (http\S+)/.exec(line)?.[1];
    if (url) {
      editor.stdout.pipe(process.stdout);
      return url;
    }
  }
  throw new Error("code-server ended before it listened");
}

function openWindow(url) {
  const options = [
    "--headless",
    // Its sandbox refuses to run as root, which the namespaces make of any user.
    "--no-sandbox",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    // Without a debugger to wait for, it ends once the page has loaded.
    "--remote-debugging-port=0",
    `--user-data-dir=${join(tmpdir(), "chromium")}`,
  ];
  const page = `${url}?folder=${encodeURIComponent(join(homedir(), "project"))}`;
  // It keeps a socket in its TMPDIR, and the path of a socket must be short.
  spawn("chromium", [...options, page], { stdio: "ignore", env: { ...process.env, TMPDIR: "/dev/shm" } });
}

cpSync(join(import.meta.dirname, "extension"), join(extensions, "turn"), { recursive: true });
openWindow(await startEditor());
while (!existsSync(done)) {
  await sleep(100);
}
// The namespace ends both programs with this one.
process.exit(0);
