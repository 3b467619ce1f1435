// These tests cover algal's two requests, and its budgets.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { algal, compile, evaluate } from "flowexpr";

const BAD_BUDGET = { code: "EXPR_BOUNDS", what: "fuel budget must be an integer in [0, 1000000]", max: 1_000_000 };

test("an evaluate request agrees with the recorded cases, as text and as an object", () => {
  const file = new URL("../../../crates/flowexpr-testkit/conformance/algal.jsonl", import.meta.url);
  const cases = readFileSync(file, "utf8").split("\n").filter(Boolean).map(JSON.parse);
  const expressions = cases.filter(({ mode }) => mode === "expr");
  assert(expressions.length > 1000);
  for (const { id, source, context, fuel, expect } of expressions) {
    const request = { program: source, env: context, fuel };
    const response = algal.evaluate(request);
    assert.equal(response.ok, expect.error === undefined, id);
    if (expect.error?.code) assert.equal(response.err.code, expect.error.code, id);
    if ("fuel" in expect) assert.equal(response.fuel, expect.fuel, id);
    const plain = (value) => JSON.parse(JSON.stringify(value));
    if ("value" in expect) assert.deepEqual(plain(response.value), plain(expect.value), id);
    assert.deepEqual(JSON.parse(algal.evaluate(JSON.stringify(request))), plain(response), id);
  }
});

test("a program that changes between requests is not taken for the cached one", () => {
  const program = ["add", ["get", "n"], 1];
  assert.deepEqual(algal.evaluate({ program, env: { n: 1 } }), { ok: true, value: 2, fuel: 7 });
  program[2] = 5;
  assert.deepEqual(algal.evaluate({ program, env: { n: 1 } }), { ok: true, value: 6, fuel: 7 });
  assert.deepEqual(algal.check({ program, names: ["n"] }), { ok: true });
  assert.equal(algal.check({ program }).err.code, "EXPR_PATH");
  assert.equal(algal.check('{"program": ["div", 1, 0]}'), '{"ok":true}');
});

test("a malformed request is answered, and burns nothing", () => {
  const loop = ["list"];
  loop.push(loop);
  for (const request of [undefined, {}, { program: 1, env: [] }, { program: loop }, { program: NaN }]) {
    const { ok, fuel } = algal.evaluate(request);
    assert.deepEqual([ok, fuel], [false, 0]);
  }
  assert.equal(JSON.parse(algal.evaluate("{")).err.code, "EXPR_PARSE");
});

test("a bad budget is EXPR_BOUNDS wherever it is given", () => {
  const [dialect, refusal] = ["algal", { code: "EXPR_BOUNDS", kind: "limit", phase: "check" }];
  for (const fuel of [-1, 0.5, NaN, Infinity, "5", true, 1_000_001]) {
    assert.deepEqual(algal.evaluate({ program: 1, fuel }), { ok: false, err: BAD_BUDGET, fuel: 0 });
    assert.throws(() => compile(1, { dialect }).run({}, { fuel }), { ...refusal, fuel: 0 });
    assert.throws(() => evaluate(1, {}, { dialect, fuel }), refusal);
  }
  assert.throws(() => evaluate(1, {}, { dialect, limits: { fuel: -1 } }), refusal);
  assert.equal(evaluate(1, {}, { dialect, fuel: null }), 1);
  assert.throws(() => evaluate("1", {}, { fuel: -1 }), { kind: "argument" });
});
