// A host hands in its own module.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { evaluate, useModule } from "flowexpr/lite/bare";

const compiled = (file) => new WebAssembly.Module(readFileSync(new URL(import.meta.resolve(`flowexpr/${file}`))));

test("a bare entry point runs once it has its own module, and refuses any other", () => {
  assert.throws(() => evaluate("1 + 2"), { name: "FlowexprError", message: /call `useModule` first/ });
  const empty = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  for (const [given, message] of [
    [compiled("flowexpr.wasm"), /needs the module flowexpr\/lite.wasm of version .*, but got flowexpr\/flowexpr.wasm/],
    [new WebAssembly.Module(empty), /a module that is not flowexpr's/],
    [empty, /no `WebAssembly.Module`/],
  ]) {
    assert.throws(() => useModule(given), { kind: "argument", message });
  }
  useModule(compiled("lite.wasm"));
  assert.equal(evaluate("1 + 2"), 3);
});
