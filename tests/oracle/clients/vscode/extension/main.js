// Stands in for the chat, which needs an account: starts every MCP server, and offers their tools to the model.

const { writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

// VS Code itself waits for a server for ever.
const ROUND_MS = 8000;
const PAUSE_MS = 1500;
const LOADING_MS = 25_000;

function tools() {
  return vscode.lm.tools.filter((tool) => tool.name.startsWith("mcp_"));
}

async function startServers() {
  const options = { autoTrustChanges: true, promptType: "never", waitForLiveTools: true };
  const started = vscode.commands.executeCommand("workbench.mcp.startServer", "*", options);
  await Promise.race([started.then(undefined, console.error), sleep(ROUND_MS)]);
  await sleep(PAUSE_MS);
}

// Entries are loaded one by one, and nothing tells an extension of the last. So it starts those that are
// there, until two more rounds have brought no new tool.
async function settledTools() {
  const loaded = Date.now() + LOADING_MS;
  let idleRounds = 0;
  while (idleRounds < 2 || (tools().length === 0 && Date.now() < loaded)) {
    const before = tools().length;
    await startServers();
    idleRounds = tools().length === before ? idleRounds + 1 : 0;
  }
  return tools();
}

function describe({ name, description, inputSchema }) {
  return { name, description, inputSchema };
}

exports.activate = async () => {
  const body = JSON.stringify({ tools: (await settledTools()).map(describe) });
  await fetch(`${process.env.MODEL_URL}/v1/chat/completions`, { method: "POST", body });
  writeFileSync(join(tmpdir(), "turn-done"), "");
};
