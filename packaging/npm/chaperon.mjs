#!/usr/bin/env node
// Starts the native binary from the package that npm chose for this platform.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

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

const [binary, args] = [nativeBinary(), process.argv.slice(2)];
if (process.platform !== "win32") {
  // The binary takes this process's place, so a host's signals reach it and no Node.js stays in memory.
  process.execve?.(binary, [binary, ...args], process.env);
}
const { error, status } = spawnSync(binary, args, { stdio: "inherit" });
process.exit(error ? fail(error.message) : (status ?? 2));
