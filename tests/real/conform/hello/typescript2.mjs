// A hello-world on the TypeScript SDK 2.x: node typescript2.mjs [PORT]
import { createServer } from "node:http";
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function hello() {
  const server = new McpServer({ name: "hello", version: "1.0.0" });
  const text = { type: "text", text: "Hello" };
  server.registerTool("greet", { description: "Says hello.", inputSchema: z.object({ to: z.string() }) }, () => ({ content: [text] }));
  server.registerPrompt("greeting", {}, () => ({ messages: [{ role: "user", content: text }] }));
  server.registerResource("card", "hello://card", {}, ({ href }) => ({ contents: [{ uri: href, text: "Hello" }] }));
  return server;
}

const [port] = process.argv.slice(2);
if (port) {
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const serve = toNodeHandler(createMcpHandler(hello));
  createServer((request, response) => guards.every((admits) => admits(request, response)) && serve(request, response)).listen(port, "127.0.0.1");
} else {
  serveStdio(hello);
}
