// A server on the TypeScript SDK 1 with one mistake in its tools: node server.mjs MISTAKE
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

const app = new McpServer({ name: "tides", version: "1.0.0" });
const text = (text, more) => ({ content: [{ type: "text", text }], ...more });
const tool = (definition, handler = () => text("high at noon"), name = "tide") => app.registerTool(name, definition, handler);
const object = (properties) => ({ type: "object", properties });
const port = z.object({ port: z.string() });

// The low-level API, which sends whatever it is given.
function pages(list, call = () => text("high at noon")) {
  app.server.registerCapabilities({ tools: {} });
  app.server.setRequestHandler(ListToolsRequestSchema, ({ params }) => list(params?.cursor));
  app.server.setRequestHandler(CallToolRequestSchema, ({ params }) => call(params.arguments));
}
const raw = (definition, call) => pages(() => ({ tools: [{ name: "tide", inputSchema: object({}), ...definition }] }), call);
const many = (from, to) => Array.from({ length: to - from }, (_, n) => ({ name: `tide_${from + n}`, inputSchema: object({}) }));
const timed = { outputSchema: z.toJSONSchema(z.object({ at: z.iso.datetime() })) };

const mistakes = {
  none: () => tool({ inputSchema: { port: z.string(), days: z.number().int().min(1).optional(), mail: z.email().optional() } }),
  union: () => raw({ inputSchema: { type: "object", ...z.toJSONSchema(z.union([port, z.object({ id: z.number() })])) } }),
  zod4InZod3Converter: () => raw({ inputSchema: zodToJsonSchema(port) }),
  zodUnconverted: () => raw({ inputSchema: port }),
  bareArray: () => raw({ inputSchema: object({ rows: { type: "array", items: { type: "array" } } }) }),
  booleanProperty: () => raw({ outputSchema: object({ extra: true }) }),
  lostDefinition: () => raw({ outputSchema: object({ port: { $ref: "#/definitions/Port" } }) }),
  draft7Output: () => tool({ outputSchema: { height: z.number() } }),
  tuple: () => tool({ inputSchema: { position: z.tuple([z.number(), z.number()]) } }),
  literal: () => tool({ inputSchema: { unit: z.literal("metres"), depth: z.number().positive() } }),
  unicodeClass: () => tool({ inputSchema: { port: z.string().regex(/^\p{L}+$/u) } }),
  // oxlint-disable-next-line no-useless-escape -- the needless escape is the fault under test
  needlessEscape: () => tool({ outputSchema: { at: z.string().regex(/^\d+\:\d+$/) } }),
  dottedName: () => tool({}, undefined, "tides/get.v2"),
  bracketedKey: () => tool({ inputSchema: { "filter[port]": z.string() } }),
  longName: () => tool({}, undefined, "get_the_predicted_tide_heights_and_times_for_a_port_over_several_days"),
  emptyArrayForMap: () => raw({ inputSchema: object({ options: { type: "object", properties: [] } }) }),
  nullDescription: () => raw({ description: null }),
  emptyCursor: () => pages((cursor) => (cursor ? { tools: many(2, 3), nextCursor: "" } : { tools: many(0, 2), nextCursor: "2" })),
  nullCursor: () => pages(() => ({ tools: many(0, 2), nextCursor: null })),
  overlappingPages: () => pages((cursor) => (cursor ? { tools: many(1, 3) } : { tools: many(0, 2), nextCursor: "1" })),
  twoPages: () => pages((cursor) => (cursor ? { tools: many(2, 3) } : { tools: many(0, 2), nextCursor: "2" })),
  manyTools: () => pages(() => ({ tools: many(0, 130) })),
  unrepresentable: () => tool({ inputSchema: { when: z.date() } }),
  clockInDefault: () => tool({ inputSchema: { since: z.number().default(() => process.hrtime()[1]) } }),
  textOnly: () => tool({ outputSchema: { height: z.number() } }),
  noTimeZone: () => raw(timed, () => text("noon", { structuredContent: { at: "2027-01-02T12:00:00" } })),
  errorPayload: () => raw(timed, () => text("no such port", { isError: true, structuredContent: { error: 404 } })),
  jsonBlock: () => tool({}, () => ({ content: [{ type: "json", json: { height: 4 } }] })),
  bareString: () => tool({}, () => "high at noon"),
  emptyContent: () => tool({}, () => ({ content: [], structuredContent: { height: 4 } })),
  metadataOnly: () => tool({}, () => text("high at noon. ".repeat(40), { structuredContent: { ok: true } })),
  hugeResult: () => tool({}, () => text("high at noon. ".repeat(9000))),
  hangs: () => tool({}, () => new Promise(() => setInterval(() => {}, 1000))),
  throwsLater: () => tool({}, () => new Promise(() => setTimeout(() => null.height))),
  stricterHandler: () => tool({ inputSchema: { port: z.string().refine((port) => port.length === 5).default("x") } }),
  asksTheUser: () =>
    tool({}, async () => {
      const { content } = await app.server.elicitInput({ message: "Which port?", requestedSchema: object({ port: { type: "string" } }) });
      return text(content.port);
    }),
};
mistakes[process.argv[2]]();
await app.connect(new StdioServerTransport());
