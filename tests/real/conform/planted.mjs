// A server on the TypeScript SDK 1.x with one mistake of its author's: node planted.mjs MISTAKE [PORT]
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const [mistake, port] = process.argv.slice(2);

function refuse(code) {
  throw new types.McpError(code, "Not here");
}

function planted() {
  const capabilities = { tools: {}, resources: {}, ...(mistake === "unserved" && { logging: {}, completions: {} }) };
  const server = new Server({ name: "planted", version: "1.0.0" }, { capabilities });
  const list = (result) => ({ params }) => (params?.cursor ? refuse(-32602) : result);
  server.setRequestHandler(types.ListToolsRequestSchema, list({ tools: [{ name: "greet", inputSchema: { type: "object" } }] }));
  server.setRequestHandler(types.ListResourcesRequestSchema, list({ resources: [{ name: "card", uri: "hello://card" }] }));
  server.setRequestHandler(types.ListResourceTemplatesRequestSchema, list({ resourceTemplates: [] }));
  server.setRequestHandler(types.CallToolRequestSchema, () => (mistake === "anyTool" ? { content: [] } : refuse(-32602)));
  server.setRequestHandler(types.ReadResourceRequestSchema, () => (mistake === "anyResource" ? { contents: [] } : refuse(-32002)));
  if (mistake === "catchAll") server.fallbackRequestHandler = async () => ({});
  return server;
}

if (port) {
  // The SDK checks `Host` only for an app that is told that it is on loopback.
  const app = createMcpExpressApp({ host: mistake === "unguarded" ? "0.0.0.0" : "127.0.0.1" });
  app.post("/mcp", async (request, response) => {
    if (mistake === "cors") response.set("Access-Control-Allow-Origin", "*");
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await planted().connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all("/mcp", (_, response) => response.sendStatus(405));
  app.listen(port, "127.0.0.1");
} else {
  await planted().connect(new StdioServerTransport());
}
