// @ts-check
// One loopback server with an endpoint for each case of ../bridges.sh. It prints its origin.

import http from "node:http";

const KEY = "Bearer right-key-4kXw9mTr2vLd";

/** @param {http.ServerResponse} response @param {number} status @param {object} body */
function send(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** @param {http.ServerResponse} response @param {any} message */
function serve(response, { id, method, params }) {
  if (id === undefined) return void response.writeHead(202).end();
  /** @type {Record<string, object>} */
  const results = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "notes", version: "1.0.0" },
    },
    "tools/list": { tools: [{ name: "find", description: "Finds notes.", inputSchema: { type: "object" } }] },
  };
  const error = { code: -32601, message: "Method not found" };
  send(response, 200, { jsonrpc: "2.0", id, ...(results[method] ? { result: results[method] } : { error }) });
}

const server = http.createServer(async (request, response) => {
  const origin = `http://${request.headers.host}`;
  const body = Buffer.concat(await request.toArray()).toString();
  switch (request.url) {
    case "/login":
      response.setHeader("www-authenticate", `Bearer resource_metadata="${origin}/resource"`);
      return send(response, 401, { error: "unauthorized" });
    case "/resource":
      return send(response, 200, { resource: `${origin}/login`, authorization_servers: [origin] });
    case "/.well-known/oauth-authorization-server":
      return send(response, 200, {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    case "/register":
      return send(response, 201, { ...JSON.parse(body), client_id: "bridge" });
    case "/keyed":
      if (request.headers.authorization !== KEY) return send(response, 401, { error: "invalid token" });
      break;
    case "/silent":
      return;
    case "/mcp":
      break;
    default:
      return void response.writeHead(404).end("Not Found");
  }
  if (request.method !== "POST") return void response.writeHead(405).end();
  serve(response, JSON.parse(body));
});

server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}`);
});
