// The official MCP client. It carries out the plan in its argument, and prints what it saw.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** @typedef {{ name: string, arguments: Record<string, unknown>, approve?: boolean }} Call */
/** @type {{ command: [string, ...string[]], mode: "legacy" | "auto" | { pin: string }, calls: Call[] }} */
const plan = JSON.parse(process.argv[2] ?? "");
const [command, ...args] = plan.command;

const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: plan.mode } };
const client = new Client({ name: "test", version: "1" }, options);
/** @type {string[]} */
const questions = [];
let approve = false;
client.setRequestHandler("elicitation/create", (request) => {
  questions.push(request.params.message);
  return { action: "accept", content: { approve } };
});

await client.connect(new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();
const results = [];
for (const call of plan.calls) {
  approve = call.approve ?? false;
  results.push(await client.callTool({ name: call.name, arguments: call.arguments }));
}
const revision = client.getNegotiatedProtocolVersion();
console.log(JSON.stringify({ revision, tools: tools.map((tool) => tool.name), questions, results }));
await client.close();
