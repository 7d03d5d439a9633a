#!/usr/bin/env node
// Prints a to-do list for each scope from a scan-secrets JSON report.
// Usage: node by-scope.mjs report.json
// Exits with 1 if anything is left to do, and with 2 if the scan was incomplete.
import { readFileSync } from "node:fs";

const { findings, summary } = JSON.parse(readFileSync(process.argv[2] ?? 0, "utf8"));
const open = findings.filter((f) => f.state === "live" && !f.baselined && !f.by_design);

// Ids and scopes are users' text, so quote them before they reach a terminal.
const quote = JSON.stringify;
const scopes = new Map();
for (const f of open) {
  if (!scopes.has(f.scope)) scopes.set(f.scope, []);
  scopes.get(f.scope).push(`${quote(f.memory_id || f.source)} ${quote(f.field)}: ${f.detector} (${f.tier})`);
}
for (const scope of [...scopes.keys()].sort()) {
  console.log(scope ? quote(scope) : "no scope");
  for (const line of scopes.get(scope)) console.log(`  ${line}`);
}

// Copies of one credential share their "secret" fingerprint.
console.log(`${new Set(open.map((f) => f.secret)).size} to rotate, in ${summary.scanned} records`);
if (!summary.complete) console.error("The scan was incomplete: see the report's coverage.");
process.exitCode = !summary.complete ? 2 : open.length > 0 ? 1 : 0;
