// Servers on the TypeScript SDK, sound and with the usual mistakes, each under its own path. Usage: servers.mjs PORT
import { randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import compression from "compression";
import express from "express";
import { z } from "zod";

function make(before = async () => {}) {
  const server = new McpServer({ name: "echo", version: "1.0.0" });
  const tool = { description: "Returns its text.", inputSchema: { text: z.string() } };
  server.registerTool("echo", tool, async ({ text }, extra) => {
    await before(server.server, extra);
    return { content: [{ type: "text", text }] };
  });
  return server;
}

async function connected(server, options) {
  const transport = new StreamableHTTPServerTransport(options);
  await server.connect(transport);
  return transport;
}

function stateful(makeServer = make, options = {}) {
  const sessions = new Map();
  return async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.status(404).send("Session not found");
    const onsessioninitialized = (id) => sessions.set(id, transport);
    const transport =
      sessions.get(id) ??
      (await connected(makeServer(), { sessionIdGenerator: randomUUID, onsessioninitialized, ...options }));
    await transport.handleRequest(request, response, request.body);
  };
}

const through = (transport) => (request, response) => transport.handleRequest(request, response, request.body);
const oneServer = make();
const streams = new Map();
const app = express().use(express.json());

app.use((request, response, next) => (request.headers.origin ? response.sendStatus(403) : next()));
app.all("/mcp", stateful());
app.post("/post-only", stateful());
app.all("/asks", stateful(() => make((server) => server.listRoots())));
app.all(
  "/polls",
  stateful(() => make(async (_, extra) => extra.closeSSEStream()), { eventStore: new InMemoryEventStore(), retryInterval: 50 }),
);
app.all("/one-server", stateful(() => oneServer));
app.all("/one-transport", through(await connected(make(), { sessionIdGenerator: randomUUID })));
app.all("/one-stateless", through(await connected(make(), {})));
app.all("/forgets", async (request, response) =>
  through(await connected(make(), { sessionIdGenerator: randomUUID }))(request, response),
);
// The middleware holds a stream back unless `Cache-Control: no-transform` gets through to it.
app.get("/compressed", compression(), (_, response, next) => {
  const writeHead = response.writeHead.bind(response);
  response.writeHead = (status, headers) => writeHead(status, { ...headers, "Cache-Control": "no-cache" });
  next();
});
app.get(["/sse", "/compressed"], async (_, response) => {
  const transport = new SSEServerTransport("/messages", response);
  streams.set(transport.sessionId, transport);
  await make().connect(transport);
});
app.post("/messages", (request, response) =>
  streams.get(request.query.sessionId).handlePostMessage(request, response, request.body),
);
app.listen(Number(process.argv[2]), "127.0.0.1");
