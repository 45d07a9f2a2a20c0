// A server of both eras on the official SDK, over the file `note.txt`.
// It speaks stdio, or with `--http` prints a loopback address and serves there until its input ends.
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function notes() {
  const server = new McpServer({ name: "notes", version: "1" });
  server.registerTool("read_note", { description: "Reads the note." }, () => ({
    content: [{ type: "text", text: readFileSync("note.txt", "utf8") }],
  }));
  for (const name of ["delete_note", "drop_notes"]) {
    server.registerTool(name, { description: "Removes the note." }, () => {
      rmSync("note.txt");
      return { content: [{ type: "text", text: "gone" }] };
    });
  }
  return server;
}

function serveHttp() {
  const handler = createMcpHandler(notes);
  const listener = createServer(async (incoming, outgoing) => {
    const headers = Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]);
    const body = incoming.method === "POST" ? (await buffer(incoming)).toString() : null;
    const init = { method: incoming.method ?? "GET", headers: Object.fromEntries(headers), body };
    const response =
      incoming.url === "/mcp"
        ? await handler.fetch(new Request("http://127.0.0.1/mcp", init))
        : new Response(null, { status: 404 });
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  });
  listener.listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
    console.log(`http://127.0.0.1:${port}/mcp`);
  });
  process.stdin.resume().on("end", () => process.exit());
}

if (process.argv.includes("--http")) {
  serveHttp();
} else {
  serveStdio(notes);
}
