// The requests at and past every limit, in a process of bounded time and memory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const folder = path("../../../crates/flowexpr-testkit/extremes/");

// Bun reserves more address space than the process gets, and so does Node's trap handler.
test("every extreme gets a result or its refusal", { skip: "Bun" in globalThis }, () => {
  const node = ["node", "--disable-wasm-trap-handler", "--stack-size=512"];
  execFileSync(`${folder}confined`, [...node, path("extremes.js"), `${folder}table.txt`], { encoding: "utf8" });
});

// V8's second compiler makes other frames than its first, and a busy machine may never get to it.
test("the deepest expression is optimized within that stack by either of V8's compilers", () => {
  const source = `${"a if f or t and t == a < a + a * a | clamp(0, ".repeat(128)}a${") else a".repeat(128)}`;
  const script = `import { compile } from "flowexpr";
    const program = compile(${JSON.stringify(source)}, { generateCode: "never" });
    console.log(Array.from({ length: 5 }, () => program.eval({ a: 1, t: true, f: false })).join());`;
  for (const compiler of ["--liftoff-only", "--no-liftoff"]) {
    const flags = [compiler, "--stack-size=512", "--input-type=module", "--eval", script];
    assert.equal(execFileSync("node", flags, { cwd: path(".."), encoding: "utf8" }).trim(), "1,1,1,1,1");
  }
});
