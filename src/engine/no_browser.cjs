// @ts-check
// Preloaded into a bridge. Where it would start a browser for a login, it says so and ends.

const childProcess = require("child_process");
const { writeSync } = require("fs");

const OPENER = /(^|[\\/])(xdg-open|open|gio|wslview|x-www-browser|sensible-browser)$/;
const POWERSHELL = /powershell(\.exe)?$/i;

/**
 * @param {unknown} program
 * @param {unknown} args
 * @returns {boolean}
 */
function opensBrowser(program, args) {
  const words = Array.isArray(args) ? args.map(String) : [];
  if (POWERSHELL.test(String(program)) && words.includes("-EncodedCommand")) {
    const script = Buffer.from(words[words.length - 1], "base64").toString("utf16le");
    return /^Start\b.*https?:\/\//.test(script);
  }
  return OPENER.test(String(program)) && words.some((word) => /^https?:\/\//.test(word));
}

// This file is removed once the bridge has started, so its own children must not ask for it.
if (/mcp-remote/.test(process.argv[1] || "")) {
  const options = process.env.NODE_OPTIONS || "";
  process.env.NODE_OPTIONS = options.slice(0, options.lastIndexOf("--require ")).trim();
}

const spawn = childProcess.spawn;

/** @type {(this: unknown, ...args: any[]) => any} */
const guarded = function (...args) {
  if (opensBrowser(args[0], args[1])) {
    writeSync(2, "mcptriage: the bridge was about to open a browser for authorization\n");
    process.exit(1);
  }
  return Reflect.apply(spawn, this, args);
};

childProcess.spawn = guarded;
require("module").syncBuiltinESMExports();
