// The official TypeScript clients: node client.mjs v1|v1-sse|legacy|auto|pinned (URL | COMMAND...)
const [mode, target, ...args] = process.argv.slice(2);
const info = { name: `typescript-${mode}`, version: "1.0.0" };
const isUrl = target.startsWith("http://");

async function version1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { SSEClientTransport } = await import("@modelcontextprotocol/sdk/client/sse.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  return [new Client(info), StdioClientTransport, mode === "v1-sse" ? SSEClientTransport : StreamableHTTPClientTransport];
}

async function version2() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const versionNegotiation = { mode: mode === "pinned" ? { pin: "2026-07-28" } : mode };
  return [new Client(info, { versionNegotiation }), StdioClientTransport, StreamableHTTPClientTransport];
}

const [client, Stdio, Http] = await (mode.startsWith("v1") ? version1() : version2());
await client.connect(isUrl ? new Http(new URL(target)) : new Stdio({ command: target, args }));
await client.listTools();
const result = await client.callTool({ name: "echo", arguments: { text: "MCP_OK_2026" } });
console.log(result.content[0].text);
await client.close();
