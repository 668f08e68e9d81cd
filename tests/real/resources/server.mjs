// Resources, a prompt and an MCP App on the TypeScript SDK, with the one fault that the argument names.
import { readFileSync } from "node:fs";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const fault = process.argv[2];
const server = new McpServer({ name: "harbour", version: "1.0.0" });

const logbooks = {
  "missing-file": () => readFileSync("logbook.md", "utf8"),
  unawaited: () => `${Promise.resolve("dusk")}`,
  prints: () => (console.log("reading the log"), "dusk"),
  exits: () => process.exit(1),
  "no-string": () => ({ lamp: "dusk" }),
};
const logbook = logbooks[fault] ?? (() => "The lamp was trimmed at dusk.");
const contents = (uri, text, mimeType) => ({ contents: [{ uri: uri.href, text, mimeType }] });

server.registerResource("log", fault === "capitals" ? "SEA://log" : "sea://log", {}, (uri) => contents(uri, logbook()));
server.registerResource("tides", new ResourceTemplate("sea://tides/{port}", { list: undefined }), {}, (uri, { port }) =>
  contents(uri, `High water in ${port} is at noon.`),
);

server.registerPrompt("forecast", { argsSchema: { port: z.string() } }, ({ port }) => {
  const text = fault === "unfilled" ? "Give the forecast for ${port}." : `Give the forecast for ${port}.`;
  return { messages: [{ role: fault === "system-role" ? "system" : "user", content: { type: "text", text } }] };
});

const pageType = fault === "plain-html" ? "text/html" : "text/html;profile=mcp-app";
server.registerResource("chart", "ui://sea/chart.html", {}, (uri) => contents(uri, "<p>Shoals", pageType));
const ui = { resourceUri: fault === "wrong-link" ? "ui://sea/charts.html" : "ui://sea/chart.html" };
server.registerTool("show_chart", { description: "Shows the chart.", _meta: { ui } }, async (extra) => {
  const progressToken = fault === "own-token" ? "chart" : extra._meta.progressToken;
  await extra.sendNotification({ method: "notifications/progress", params: { progressToken, progress: 1 } });
  return { content: [{ type: "text", text: "Shoals" }] };
});

await server.connect(new StdioServerTransport());
