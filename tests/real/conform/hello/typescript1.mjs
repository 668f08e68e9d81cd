// A hello-world on the TypeScript SDK 1.x: node typescript1.mjs [PORT]
import { randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

function hello() {
  const server = new McpServer({ name: "hello", version: "1.0.0" });
  const text = { type: "text", text: "Hello" };
  for (const name of ["greet", "wave"]) {
    server.registerTool(name, { description: "Says hello.", inputSchema: { to: z.string() } }, () => ({ content: [text] }));
  }
  server.registerPrompt("greeting", {}, () => ({ messages: [{ role: "user", content: text }] }));
  server.registerResource("card", "hello://card", {}, ({ href }) => ({ contents: [{ uri: href, text: "Hello" }] }));
  return server;
}

const [port] = process.argv.slice(2);
if (port) {
  const { createMcpExpressApp } = await import("@modelcontextprotocol/sdk/server/express.js");
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const sessions = new Map();
  const app = createMcpExpressApp();
  app.all("/mcp", async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.sendStatus(404);
    if (id) return sessions.get(id).handleRequest(request, response, request.body);
    const session = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, session),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await hello().connect(session);
    return session.handleRequest(request, response, request.body);
  });
  app.listen(port, "127.0.0.1");
} else {
  await hello().connect(new StdioServerTransport());
}
