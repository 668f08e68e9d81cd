// A legacy stdio server. With `markup`, its names and errors are markup; with `unportable`, some clients refuse its tools.
import { createInterface } from "node:readline";

const markup = [
  "<script>document.title = 'ran'</script><img src=x onerror=alert(1)>",
  `"'></pre></details><h1>heading</h1>]]>&amp; \`\`\` \` | [link](x) ![image](x) **bold** @someone #1`,
  "\n# heading\n```\n<img src=x>\u001b[31m\u202e" + "long".repeat(40),
].join(" ");
const isMarkup = process.argv[2] === "markup";
const tool = (name, properties) => ({ name, description: name, inputSchema: { type: "object", properties } });
const tools = isMarkup
  ? [tool(markup, { [markup]: { type: "array" } })]
  : [tool("tides.list", { ports: { type: "array" } }), tool("tides_for_port", { "filter[day]": { type: "string" } })];
const results = {
  initialize: {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: isMarkup ? markup : "tides", version: "1.0.0" },
  },
  "tools/list": { tools },
};

if (isMarkup) console.log(markup);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const error = { code: -32601, message: isMarkup ? markup : "Method not found" };
  const answer = method in results ? { result: results[method] } : { error };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
