// Makes tool calls with the TypeScript SDK's client, and prints each result as a line of JSON.
// Usage: node client.mjs MODULES CALLS.json (URL TOKEN | COMMAND...)
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [modules, calls, target, ...rest] = process.argv.slice(2);
const sdk = (name) => createRequire(`${modules}/`)(`@modelcontextprotocol/sdk/client/${name}.js`);

const transport = target.startsWith("http:")
  ? new (sdk("streamableHttp").StreamableHTTPClientTransport)(new URL(target), {
      requestInit: { headers: { Authorization: `Bearer ${rest[0]}` } },
    })
  : new (sdk("stdio").StdioClientTransport)({ command: target, args: rest, env: process.env });
const client = new (sdk("index").Client)({ name: "test", version: "1" });
await client.connect(transport);
// Once it has the list, the client holds every result to its tool's output schema.
await client.listTools();
for (const [name, args] of JSON.parse(readFileSync(calls, "utf8"))) {
  console.log(JSON.stringify(await client.callTool({ name, arguments: args })));
}
await client.close();
