// A notebook on the TypeScript SDK, in both eras: node server.mjs FAULT [PORT]. With a port it serves HTTP.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, ResourceTemplate, createMcpHandler, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [fault, port] = process.argv.slice(2);
const notes = new Map();
let added = 0;
let latestText;
let searches = 0;
let idleTimer;
let isUnlocked = false;

const say = (text, more = {}) => ({ content: [{ type: "text", text }], ...more });
const ask = (request) => inputRequired({ inputRequests: { only: request } });
const answer = (context) => context.mcpReq.inputResponses?.only;

async function addNote({ text }) {
  if (fault === "second-call" && added === 1) throw new Error("the connection is already closed");
  const id = `n${++added}`;
  latestText = text;
  await sleep(20);
  notes.set(id, fault === "overlap" ? latestText : text);
  return say(JSON.stringify({ id }), { structuredContent: { id } });
}

function deleteNote({ id }, context) {
  if (fault !== "elicitation" && !answer(context)) {
    return ask(inputRequired.elicit({ message: `Delete ${id}?`, requestedSchema: z.object({ sure: z.boolean() }) }));
  }
  if (answer(context)?.content?.sure === false) return say("kept");
  notes.delete(id);
  return say("deleted");
}

async function slowSearch(context) {
  searches += 1;
  await sleep(4000, null, fault === "cancel" ? { ref: false } : { signal: context.mcpReq.signal }).catch(() => {});
  searches -= 1;
  return say("nothing found");
}

function countSearches() {
  if (fault === "idle") idleTimer ??= setTimeout(() => Promise.reject(new Error("read ECONNRESET")), 1000).unref();
  return say(`${searches} running`);
}

async function getIndex(context) {
  const { progressToken } = context.mcpReq._meta;
  for (const done of [1, 2]) {
    const params = { progressToken, progress: fault === "progress" ? 0 : done, total: 2 };
    await context.mcpReq.notify({ method: "notifications/progress", params });
  }
  return say("indexed");
}

function readNote({ href }, { id }) {
  if (!notes.has(id)) throw new Error("no such note");
  const text = fault === "resource" ? String({ text: notes.get(id) }) : notes.get(id);
  return { contents: [{ uri: href, mimeType: "text/plain", text }] };
}

function notebook() {
  const server = new McpServer({ name: "notebook", version: "1.0.0" });
  const tool = (name, shape, handler) =>
    server.registerTool(name, { description: `The ${name} tool.`, inputSchema: shape && z.object(shape) }, handler);
  tool("add_note", { text: z.string() }, addNote);
  tool("find_note", { id: z.string() }, ({ id }) => say(notes.get(id) ?? "no such note", { isError: !notes.has(id) }));
  tool("delete_note", { id: z.string() }, deleteNote);
  tool("get_title", { text: z.string() }, ({ text }, context) => {
    const messages = [{ role: "user", content: { type: "text", text: `Give a title to: ${text}` } }];
    return answer(context) ? say(answer(context).content.text) : ask(inputRequired.createMessage({ messages, maxTokens: 20 }));
  });
  tool("list_folders", undefined, (context) =>
    answer(context) ? say(answer(context).roots.map((root) => root.uri).join()) : ask(inputRequired.listRoots()),
  );
  tool("slow_search", undefined, slowSearch);
  tool("count_searches", undefined, countSearches);
  tool("get_index", undefined, getIndex);
  const openAttic = () => tool("list_attic", undefined, () => say("no old notes"));
  if (isUnlocked) openAttic();
  tool("unlock_attic", undefined, () => {
    if (!isUnlocked && fault !== "unlock") openAttic();
    isUnlocked = fault !== "unlock";
    return say("unlocked");
  });
  server.registerResource("note", new ResourceTemplate("note://{id}", { list: undefined }), {}, readNote);
  server.registerPrompt("summary", { argsSchema: z.object({ topic: z.string() }) }, ({ topic }) => ({
    messages: [{ role: fault === "prompt" ? "system" : "user", content: { type: "text", text: `Sum up the notes on ${topic}.` } }],
  }));
  return server;
}

if (port) {
  createServer(toNodeHandler(createMcpHandler(notebook))).listen(Number(port), "127.0.0.1");
} else {
  serveStdio(notebook);
}
