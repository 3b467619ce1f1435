// The requests at and past every limit, in a process of bounded time and memory.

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
