// A server on the TypeScript SDK 1 with a mistake that needs load or time: node server.mjs MISTAKE [--http]
// Over HTTP it prints its URL.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const [mistake, http] = process.argv.slice(2);
const history = [];
let current;

const handlers = {
  sharedVariable: async (text) => {
    current = text;
    await sleep(20);
    return current;
  },
  leak: (text) => history.push(Buffer.alloc(100_000, text)) && text,
  // Much garbage that lives long enough to be promoted, and no leak.
  garbage: (text) => {
    history.push(Array.from({ length: 1000 }, (_, n) => ({ n, text })));
    if (history.length > 100) history.shift();
    return text;
  },
  oneServer: (text) => sleep(20, text),
  replicas: (text) => sleep(20, text),
};

function make() {
  const server = new McpServer({ name: "echo", version: "1.0.0" });
  server.registerTool("echo", { description: "Returns its text.", inputSchema: { text: z.string() } }, async ({ text }) => ({
    content: [{ type: "text", text: await (handlers[mistake]?.(text) ?? text) }],
  }));
  return server;
}

const stateless = (makeServer) => async (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  const transport = new StreamableHTTPServerTransport({});
  await makeServer().connect(transport);
  response.on("close", () => transport.close());
  await transport.handleRequest(request, response);
};

function stateful(idleLimit) {
  const sessions = new Map();
  const timers = new Map();
  return async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.writeHead(404).end("Session not found");
    clearTimeout(timers.get(id));
    if (id && idleLimit) timers.set(id, setTimeout(() => sessions.delete(id), idleLimit));
    let transport = sessions.get(id);
    if (!transport) {
      const onsessioninitialized = (id) => sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await make().connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

// A load balancer that fills one replica before it turns to the next, so that only load reaches the second.
function replicas() {
  const [first, second] = [stateful(), stateful()];
  let open = 0;
  return (request, response) => {
    response.on("close", () => open--);
    return (++open > 4 ? second : first)(request, response);
  };
}

function listen() {
  const shared = make();
  const routes = {
    stateless: () => stateless(make),
    oneServer: () => stateless(() => shared),
    expires: () => stateful(2000),
    replicas,
  };
  const route = (routes[mistake] ?? stateful)();
  const listener = createServer(async (request, response) => {
    if (request.headers.origin) return response.writeHead(403).end();
    try {
      await route(request, response);
    } catch (error) {
      console.error(error);
      response.writeHead(500, { "content-type": "application/json" });
      response.end(JSON.stringify({ jsonrpc: "2.0", error: { code: -32603, message: "Internal server error" }, id: null }));
    }
  });
  if (mistake === "socketTimeout") listener.setTimeout(2000);
  listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
}

if (http) listen();
else await make().connect(new StdioServerTransport());

if (mistake === "throwsWhileIdle") setTimeout(() => Promise.reject(new Error("read ECONNRESET")), 2000).unref();
if (mistake === "printsWhileIdle") setTimeout(() => console.log("cache refreshed"), 2000).unref();
