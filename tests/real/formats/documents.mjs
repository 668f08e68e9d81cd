// Holds NAME.json and NAME.sarif to their schemas, and renders NAME.md as a tracker would: documents.mjs NAME
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import MarkdownIt from "markdown-it";

const name = process.argv[2];
const read = (file) => readFileSync(file, "utf8").replace(/^\uFEFF/, "");

function validate(schemaFile, file) {
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false, logger: false }));
  const json = JSON.parse(read(file));
  assert.ok(ajv.validate(JSON.parse(read(schemaFile)), json), `${file}: ${ajv.errorsText()}`);
  return json;
}

const report = validate("schema.json", `${name}.json`);
const sarif = validate("../node_modules/@microsoft/sarif-multitool-linux/sarif-2.1.0.json", `${name}.sarif`);
const findings = report.servers.flatMap((server) => server.findings);
assert.deepEqual(
  sarif.runs[0].results.map((result) => result.ruleId),
  findings.map((finding) => finding.code),
);

const blocks = new MarkdownIt({ html: true, linkify: true }).parse(read(`${name}.md`), {});
for (const token of blocks.flatMap((block) => [block, ...(block.children ?? [])])) {
  assert.ok(!["html_block", "html_inline", "image"].includes(token.type) && token.tag !== "h1", token.content);
  assert.ok(token.type !== "text" || !token.content.includes("@someone"), "a mention is live");
  const link = token.attrGet("href");
  assert.ok(!link || findings.some((finding) => finding.source === link), `a link to ${link}`);
}
