// Written by `chaperon setup`, which also updates and removes it. It only calls the binary.

import { spawn } from "node:child_process";

const COMMAND = ["chaperon", "guard"];
const TIMEOUT_MS = 30_000;

/**
 * @template Result
 * @typedef {{ decision?: "ask" | "deny", reason?: string, result?: Result, note?: string, notice?: string }} Answer
 */

/**
 * Puts an event to the guard. It never throws, since the host would take that for a denial.
 * @template Result
 * @param {{ chaperon_shim: string, event: string, result?: Result, [key: string]: unknown }} event
 * @returns {Promise<Answer<Result>>}
 */
export async function consult(event) {
  try {
    return JSON.parse((await run(JSON.stringify(event))) || "{}");
  } catch (error) {
    const reason = `Chaperon could not check this (${error}). Run \`chaperon doctor\`.`;
    return COMMAND.includes("--strict") ? { decision: "deny", reason } : { notice: reason };
  }
}

/**
 * @param {string} input
 * @returns {Promise<string>}
 */
function run(input) {
  return new Promise((resolve, reject) => {
    const [program, ...args] = COMMAND;
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
    child.on("error", reject);
    child.on("close", (code, signal) => (code === 0 ? resolve(output) : reject(`it ended with ${code ?? signal}`)));
    // Past its limit the guard answers without reading on.
    child.stdin.on("error", () => {}).end(input);
  });
}
