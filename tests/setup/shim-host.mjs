// Stands in for Pi and both generations of OpenCode: `shim-host.mjs FLAVOUR SHIM < steps.json`.

import { readFileSync } from "node:fs";

/**
 * @typedef {{ prompt?: string, command?: string, result?: string, answer?: boolean }} Step
 * @typedef {{ stopped?: string, seen?: string }} Outcome
 */

const [flavour, path] = process.argv.slice(2);
const module = await import(path);
if (Object.keys(module).join() !== "default") throw new Error("OpenCode takes every export for a plugin");
const shim = module.default;
const directory = process.cwd();

/** @type {Record<string, Function>} */
const hooks = {};
/** @type {(name: string, handler: Function) => void} */
const hook = (name, handler) => {
  hooks[name] = handler;
};
/** @type {(parts: { text: string }[]) => string} */
const textOf = (parts) => parts.map((part) => part.text).join("\n");

/** @type {Record<string, (step: Step, id: string) => Promise<Outcome>>} */
const hosts = {
  async pi({ prompt, command, result, answer }, toolCallId) {
    shim({ on: hook });
    const ui = { confirm: async () => answer, notify() {} };
    const context = { cwd: directory, hasUI: answer !== undefined, sessionManager: { getSessionId: () => "s" }, ui };
    const call = { toolName: "bash", toolCallId, input: { command } };
    if (prompt) return (await hooks.input({ text: prompt }, context)).action === "handled" ? { stopped: "" } : {};
    if (command) return { stopped: (await hooks.tool_call(call, context))?.reason };
    const content = [{ type: "text", text: result }];
    return { seen: textOf((await hooks.tool_result({ ...call, content }, context))?.content ?? content) };
  },

  async "opencode-1"({ prompt, command, result }, callID) {
    const own = await shim.server({ directory, client: { tui: { showToast() {} } } });
    const call = { tool: "bash", sessionID: "s", callID };
    const output = { title: "", output: result, metadata: { output: result } };
    if (prompt) await own["chat.message"]({ sessionID: "s" }, { parts: [{ type: "text", text: prompt }] });
    else if (command) await own["tool.execute.before"](call, { args: { command } });
    else await own["tool.execute.after"](call, output);
    return { seen: output.output };
  },

  async "opencode-2"({ prompt, command, result = "" }, id) {
    await shim.setup({ location: { directory }, session: { hook }, tool: { hook } });
    const call = { tool: "shell", sessionID: "s", id, input: { command } };
    const after = { ...call, status: "completed", result: { content: [{ type: "text", text: result }] } };
    if (prompt) await hooks.prompt({ sessionID: "s", messageID: id, prompt: { text: prompt } });
    else if (command) await hooks["execute.before"](call);
    else await hooks["execute.after"](after);
    return { seen: textOf(after.result.content) };
  },
};

const outcomes = [];
for (const [index, step] of JSON.parse(readFileSync(0, "utf8")).entries()) {
  outcomes.push(await hosts[flavour](step, `call-${index}`).catch((error) => ({ stopped: error.message })));
}
console.log(JSON.stringify(outcomes));
