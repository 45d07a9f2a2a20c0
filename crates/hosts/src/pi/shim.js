import { consult } from "../hooks/shim.js";

/**
 * @typedef {{ type: string, text?: string }} Part
 * @typedef {{ toolName: string, toolCallId: string, input: unknown }} Call
 * @typedef {{ content: Part[], structuredContent?: unknown, details?: unknown }} Result
 * @typedef {{ input: { text: string }, tool_call: Call, tool_result: Call & Result }} Events
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string }} sessionManager
 * @property {{ confirm(title: string, text: string): Promise<boolean>, notify(text: string, kind: string): void }} ui
 * @typedef {{ on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void }} Pi
 */

/**
 * The guard's answer, with an ask settled by the user.
 * @param {Context} context
 * @param {{ event: string, result?: Result, [key: string]: unknown }} event
 */
async function judge(context, event) {
  const { cwd, hasUI, sessionManager, ui } = context;
  const session_id = sessionManager.getSessionId();
  const answer = await consult({ chaperon_shim: "pi", session_id, cwd, can_ask: hasUI, ...event });
  if (answer.notice) ui.notify(answer.notice, "warning");
  const isApproved = answer.decision === "ask" && (await ui.confirm("Go ahead?", answer.reason ?? ""));
  return isApproved ? { ...answer, decision: undefined } : answer;
}

/** @param {Call} call */
const describe = (call) => ({ tool: call.toolName, call_id: call.toolCallId });

/** @param {Pi} pi */
export default function chaperon(pi) {
  pi.on("input", async ({ text }, context) => {
    const { decision, reason = "" } = await judge(context, { event: "prompt", prompt: text });
    if (!decision) return { action: "continue" };
    if (context.hasUI) context.ui.notify(reason, "error");
    else console.error(reason);
    return { action: "handled" };
  });

  pi.on("tool_call", async (call, context) => {
    const { decision, reason } = await judge(context, { event: "tool_call", ...describe(call), input: call.input });
    return decision && { block: true, reason };
  });

  pi.on("tool_result", async (call, context) => {
    const result = { content: call.content, structuredContent: call.structuredContent, details: call.details };
    const answer = await judge(context, { event: "tool_result", ...describe(call), result });
    if (answer.decision) return { content: [{ type: "text", text: answer.reason }], isError: true };
    const note = answer.note ? [{ type: "text", text: answer.note }] : [];
    return answer.result && { ...answer.result, content: [...answer.result.content, ...note] };
  });
}
