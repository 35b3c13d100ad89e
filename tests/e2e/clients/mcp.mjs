// Drives `mishap mcp` with one of the official clients, and prints the results.
// Arguments: 2025-11-25 or 2026-07-28, the path of mishap, and a JSON list of [tool, arguments].
const [revision, command, calls] = process.argv.slice(2);
const stateless = revision === "2026-07-28";
const from = stateless
  ? ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"]
  : ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"];
const [{ Client }, { StdioClientTransport }] = await Promise.all(from.map((name) => import(name)));

const client = new Client(
  { name: "test", version: "1" },
  stateless ? { versionNegotiation: { mode: { pin: revision } } } : {},
);
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
const results = [];
for (const [name, args] of JSON.parse(calls)) results.push(await client.callTool({ name, arguments: args }));
console.log(JSON.stringify({ server: client.getServerVersion(), tools: (await client.listTools()).tools, results }));
await client.close();
