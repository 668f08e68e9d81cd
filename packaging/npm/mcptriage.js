#!/usr/bin/env node
// Starts the binary from this platform's package, and passes on its streams, signals and exit status.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`error: ${reason}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const name = `mcptriage-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/mcptriage${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is not installed; install it too, or reinstall without --omit=optional`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of FORWARDED) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(error.message));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
