// Servers on the two TypeScript SDKs: node server.mjs KIND [http]. Over HTTP it prints its URL.
// KIND is `current`, `modern-only`, `legacy`, or `careless`: a legacy server with two mistakes that tutorials spread.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import * as adapter from "@modelcontextprotocol/node";
import { McpServer as LegacyServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const [kind, transport] = process.argv.slice(2);
const isLegacy = ["legacy", "careless"].includes(kind);
const options = kind === "modern-only" ? { legacy: "reject" } : {};

function harbour() {
  const server = new (isLegacy ? LegacyServer : McpServer)({ name: "harbour", version: "1.0.0" });
  const text = { type: "text", text: "High water at noon" };
  server.registerTool("tide", { description: "The next tide." }, () => ({ content: [text] }));
  server.registerPrompt("forecast", { description: "A forecast." }, () => ({ messages: [{ role: "user", content: text }] }));
  server.registerResource("chart", "sea://chart", {}, ({ href }) => ({ contents: [{ uri: href, text: "Shoals" }] }));
  return server;
}

const sessions = new Map();
async function serveSession(request, response) {
  const id = request.headers["mcp-session-id"];
  if (id && !sessions.has(id)) return response.writeHead(kind === "careless" ? 400 : 404).end();
  if (id) return sessions.get(id).handleRequest(request, response);
  const session = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, session),
    onsessionclosed: (id) => sessions.delete(id),
  });
  await harbour().connect(session);
  return session.handleRequest(request, response);
}

if (transport === "http") {
  const guards = kind === "careless" ? [] : [adapter.localhostHostValidation(), adapter.localhostOriginValidation()];
  const serve = isLegacy ? serveSession : adapter.toNodeHandler(createMcpHandler(harbour, options));
  const http = createServer((request, response) => guards.every((admits) => admits(request, response)) && serve(request, response));
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
} else if (isLegacy) {
  await harbour().connect(new StdioServerTransport());
} else {
  serveStdio(harbour, options);
}
