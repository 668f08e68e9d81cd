// oidc-provider, and an MCP server of the TypeScript SDK that checks its tokens. Each path of the server is a
// resource that is set up in its own way. Prints the two origins once both listen.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { jwtVerify } from "jose";
import Provider, { errors } from "oidc-provider";
import { z } from "zod";

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}
const [[issuerServer, issuer], [mcpServer, origin]] = [await listen(), await listen()];
const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const resources = {
  "/mcp": {},
  "/admin": { callScopes: ["notes:admin"] },
  "/brief": { accessTokenTTL: 1 },
  "/fixed-audience": { audience: "notes-api" },
  "/unregistered": { unregistered: true },
  "/slash": { issuer: `${issuer}/` },
  "/stale-scope": { scope: "notes:old" },
};

const provider = new Provider(issuer, {
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  scopes: ["openid", "offline_access", "notes:read", "notes:admin"],
  clients: [
    { client_id: "editor", client_secret: process.env.CLIENT_SECRET, redirect_uris: [process.env.REDIRECT] },
    { client_id: "ci", client_secret: process.env.CLIENT_SECRET, grant_types: ["client_credentials"], response_types: [] },
  ],
  features: {
    registration: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo(_, resource) {
        const setup = resources[resource.replace(origin, "")];
        if (!setup || setup.unregistered) throw new errors.InvalidTarget();
        const { audience, accessTokenTTL } = setup;
        return { scope: "notes:read notes:admin", accessTokenFormat: "jwt", audience, accessTokenTTL };
      },
    },
  },
});
issuerServer.on("request", provider.callback());

const app = express().use(express.json());
for (const [path, setup] of Object.entries(resources)) {
  const metadata = `/.well-known/oauth-protected-resource${path}`;
  const scope = setup.scope ?? "notes:read";
  app.get(metadata, (_, response) =>
    response.json({ resource: origin + path, authorization_servers: [setup.issuer ?? issuer], scopes_supported: [scope] }),
  );
  const verifier = {
    async verifyAccessToken(token) {
      const { payload } = await jwtVerify(token, publicKey, { issuer, audience: origin + path }).catch(() => {
        throw new InvalidTokenError("Not accepted");
      });
      return { token, clientId: payload.client_id, scopes: payload.scope.split(" "), expiresAt: payload.exp };
    },
  };
  const guard = (request, response, next) => {
    const requiredScopes = (request.body?.method === "tools/call" && setup.callScopes) || [scope];
    return requireBearerAuth({ verifier, requiredScopes, resourceMetadataUrl: origin + metadata })(request, response, next);
  };
  app.get(path, (_, response) => response.sendStatus(405));
  app.post(path, guard, async (request, response) => {
    const server = new McpServer({ name: "notes", version: "1.0.0" });
    const tool = { description: "Returns its text.", inputSchema: { text: z.string() } };
    server.registerTool("echo", tool, ({ text }) => ({ content: [{ type: "text", text }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
}
mcpServer.on("request", app);
console.log(`listening ${issuer} ${origin}`);
