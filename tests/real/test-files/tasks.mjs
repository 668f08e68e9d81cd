// A tool that runs as a task, on the TypeScript SDK of each era: node tasks.mjs legacy|modern FAULT
import { setTimeout as sleep } from "node:timers/promises";
import { InMemoryTaskMessageQueue, InMemoryTaskStore as LegacyStore } from "@modelcontextprotocol/sdk/experimental/tasks/index.js";
import { McpServer as LegacyServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { McpServer } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [era, fault] = process.argv.slice(2);
const identity = { name: "reports", version: "1.0.0" };
const description = "A report on the notes.";
const form = { message: "Which title?", requestedSchema: { type: "object", properties: { title: { type: "string" } } } };

// The tool's result, which some kinds of report never have.
async function report(kind, askUser) {
  await sleep(100);
  if (kind === "endless" || (fault === "forgotten" && kind === "plain")) await new Promise(() => {});
  const text = kind === "asking" ? (await askUser()).content.title : kind === "failing" ? "out of paper" : "12 notes";
  return { content: [{ type: "text", text }], isError: kind === "failing" };
}

function modern() {
  const store = new InMemoryTaskStore();
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 50 });
  const server = new McpServer(identity, { extensions: [tasks] });
  server.registerTool("get_report", { description, inputSchema: z.object({ kind: z.string() }) }, async ({ kind }, context) => {
    const task = await tasks.create(context);
    const handle = store.handle(task.taskId);
    const askUser = async () => (await handle.requireInput({ title: { method: "elicitation/create", params: form } })).title;
    report(kind, askUser).then((result) => handle.complete(result));
    return task;
  });
  return server;
}

function legacy() {
  const server = new LegacyServer(identity, {
    capabilities: { tasks: { cancel: {}, requests: { tools: { call: {} } } } },
    taskStore: new LegacyStore(),
    taskMessageQueue: new InMemoryTaskMessageQueue(),
  });
  const definition = { description, inputSchema: { kind: z.string() }, execution: { taskSupport: "required" } };
  server.experimental.tasks.registerToolTask("get_report", definition, {
    async createTask({ kind }, { taskStore }) {
      const task = await taskStore.createTask({ pollInterval: 50 });
      const askUser = async () => {
        await taskStore.updateTaskStatus(task.taskId, "input_required");
        return server.server.elicitInput(form, { relatedTask: { taskId: task.taskId } });
      };
      report(kind, askUser).then((result) => taskStore.storeTaskResult(task.taskId, result.isError ? "failed" : "completed", result));
      return { task };
    },
    getTask: (_, { taskId, taskStore }) => taskStore.getTask(taskId),
    getTaskResult: (_, { taskId, taskStore }) => taskStore.getTaskResult(taskId),
  });
  return server;
}

if (era === "legacy") {
  await legacy().connect(new StdioServerTransport());
} else {
  serveStdio(modern, { legacy: "reject" });
}
