#!/usr/bin/env node
// Starts the native binary from the package that npm chose for this platform.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

/** @returns {string} */
function nativeBinary() {
  const name = `chaperon-${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "chaperon.exe" : "chaperon";
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/${file}`);
  } catch {
    return fail(`the package ${name} is missing; install chaperon again without --omit=optional`);
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

const child = spawn(nativeBinary(), process.argv.slice(2), { stdio: "inherit" });
// A host stops an MCP server by signalling the process that it started, which is this one.
for (const signal of /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? 2)));
