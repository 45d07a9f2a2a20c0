import { consult } from "../hooks/shim.js";

/**
 * @typedef {{ type: string, text?: string }} Part
 * @typedef {{ output?: unknown, content?: string | Part[], metadata?: unknown }} Result
 * @typedef {{ sessionID: string, tool?: string, callID?: string, id?: string, messageID?: string }} Call
 * @typedef {{ hook(name: string, handler: (event: Event) => Promise<void>): Promise<unknown> }} Domain
 * @typedef {Call & { input?: unknown, prompt?: { text: string }, result?: Result, error?: { message: string } }} Event
 * @typedef {{ tui: { showToast(toast: { body: { message: string, variant: string } }): unknown } }} Client
 */

/**
 * The three checks, for a session's folder. Each throws to stop OpenCode, which cannot be made to ask from here.
 * @param {string} cwd
 * @param {(notice: string) => unknown} warn
 */
function checks(cwd, warn) {
  /**
   * @param {Call} call
   * @param {{ event: string, result?: Result, [key: string]: unknown }} event
   */
  async function judge(call, event) {
    const ids = { session_id: call.sessionID, call_id: call.callID ?? call.id ?? call.messageID };
    const answer = await consult({ chaperon_shim: "opencode", cwd, tool: call.tool, ...ids, ...event });
    if (answer.notice) warn(answer.notice);
    if (answer.decision) throw new Error(answer.reason);
    return answer;
  }

  return {
    /** @type {(call: Call, prompt: string | undefined) => Promise<unknown>} */
    prompt: (call, prompt) => judge(call, { event: "prompt", prompt }),
    /** @type {(call: Call, input: unknown) => Promise<unknown>} */
    before: (call, input) => judge(call, { event: "tool_call", input }),
    /** @type {(call: Call, result: Result) => Promise<Result>} */
    async after(call, { output, content, metadata }) {
      const { result, note } = await judge(call, { event: "tool_result", result: { output, content, metadata } });
      if (!result || !note) return result ?? {};
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: note });
      else if (result.content) result.content += `\n\n${note}`;
      else if (typeof result.output === "string") result.output += `\n\n${note}`;
      return result;
    },
  };
}

export default {
  id: "chaperon",

  /**
   * OpenCode 1.
   * @param {{ directory: string, client: Client }} context
   */
  async server({ directory, client }) {
    const check = checks(directory, (message) => client.tui.showToast({ body: { message, variant: "warning" } }));
    return {
      /** @type {(call: Call, message: { parts: Part[] }) => Promise<unknown>} */
      "chat.message": (call, { parts }) => check.prompt(call, parts.map((part) => part.text ?? "").join("\n")),
      /** @type {(call: Call, input: { args: unknown }) => Promise<unknown>} */
      "tool.execute.before": (call, { args }) => check.before(call, args),
      /** @type {(call: Call, result: Result) => Promise<unknown>} */
      "tool.execute.after": async (call, result) => Object.assign(result, await check.after(call, result)),
    };
  },

  /**
   * OpenCode 2.
   * @param {{ location: { directory: string }, session: Domain, tool: Domain }} context
   */
  async setup({ location, session, tool }) {
    const check = checks(location.directory, console.warn);
    await session.hook("prompt", async (event) => {
      await check.prompt(event, event.prompt?.text);
    });
    await tool.hook("execute.before", async (event) => {
      await check.before(event, event.input);
    });
    await tool.hook("execute.after", async (event) => {
      const { result, error } = event;
      if (result) event.result = { ...result, ...(await check.after(event, result)) };
      if (error) error.message = String((await check.after(event, { output: error.message })).output ?? error.message);
    });
  },
};
