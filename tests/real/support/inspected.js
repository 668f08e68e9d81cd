// A stdio server for inspector.sh. Its tool `mirror` returns what the client gave it, so that two clients that print
// the same have also sent the same. It keeps its arguments in `given`, and leaves `called` behind if a tool ran.
// @ts-check
const fs = require("node:fs");
const readline = require("node:readline");

const given = process.argv.slice(2);
fs.writeFileSync("given", given.join(" "));

/** @type {(name: string, properties: object, more?: object) => object} */
const tool = (name, properties, more) => ({ name, inputSchema: { type: "object", properties }, ...more });
const text = { type: "string" };
const tools = [
  tool("mirror", { text, count: { type: "integer" }, maybe: { anyOf: [text, { type: "null" }] } }),
  tool("show_board", {}, { _meta: { ui: { resourceUri: "ui://board", visibility: ["model"] } } }),
  tool("show_old", {}, { _meta: { "ui/resourceUri": "ui://board" } }),
  tool("show_gone", {}, { _meta: { ui: { resourceUri: "ui://gone" } } }),
  tool("get_vague", { "a b": {}, 2: { type: ["string", "null"] }, none: { not: {} }, if: { if: text } }),
];
if (given.includes("loose")) {
  const list = { type: "array", items: true, prefixItems: [false, {}], additionalItems: false };
  const outputSchema = { type: "object", $defs: { far: { $ref: "far.json" } }, propertyNames: true };
  tools.push(tool("get_loose", { filter: true, list }, { outputSchema }));
}

const ui = { prefersBorder: false, domain: "board.example", csp: { connectDomains: [] } };
/** @type {Record<string, object>} */
const resources = {
  "ui://board": { mimeType: "text/html;profile=mcp-app", text: "<p>", _meta: { ui } },
  "file://logo": { mimeType: "image/png", blob: "AP8=" },
};

/** @type {Record<string, unknown>} */
const seen = { given, variable: process.env.GIVEN };

/** @type {Record<string, (params: any) => object | undefined>} */
const handlers = {
  initialize({ protocolVersion, capabilities }) {
    seen.apps = capabilities.extensions?.["io.modelcontextprotocol/ui"];
    return { protocolVersion, capabilities: { tools: {}, resources: {} }, serverInfo: { name: "mirror", version: "1" } };
  },
  "tools/list"(params) {
    seen.listMeta = params?._meta;
    return { tools };
  },
  "tools/call"(params) {
    fs.writeFileSync("called", "");
    // Only mcptriage sends one.
    const { progressToken: _, ...meta } = params._meta ?? {};
    return { content: [{ type: "text", text: JSON.stringify([seen, params.arguments, meta]) }] };
  },
  "resources/read": ({ uri }) => resources[uri] && { contents: [{ uri, ...resources[uri] }] },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = handlers[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: "Not found" } };
  const delay = given.includes(`slow:${method}`) ? 4000 : 0;
  setTimeout(() => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply })), delay);
}).on("close", () => process.exit());
