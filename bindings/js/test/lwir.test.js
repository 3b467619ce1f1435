// What `lwir` promises to JavaScript: no value is `undefined`, and a hash takes plain JSON alone.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import * as full from "flowexpr";
import * as lite from "flowexpr/lite";

const { hash } = full.lwir;

test("a whole result that has no value is undefined", () => {
  const data = { input: { none: null }, steps: {} };
  for (const { compile, evaluate, Context } of [full, lite]) {
    const options = { dialect: "lwir", mode: "template" };
    for (const context of [data, JSON.stringify(data), new Context(data)]) {
      for (const source of ["{{ steps.a.lastOutput.b }}", "{{ coalesce(null, null) }}", "{{ json(workflow) }}"]) {
        const program = compile(source, options);
        assert.equal(program.eval(context), undefined);
        assert.equal(program.run(context).value, undefined);
        assert.equal(program.evalJson(context), "null");
        assert.equal(evaluate(source, context, { ...options, mode: "text" }), "");
        assert.deepEqual(evaluate({ gone: source, list: [source] }, context, options), { list: [null] });
      }
      assert.equal(evaluate("{{ input.none }}", context, options), null);
    }
  }
});

test("what is not plain JSON has no hash, and the error has its path", () => {
  const refused = [
    ...[undefined, 1n, () => 1, Symbol("a"), NaN, -Infinity, "\ud800", { "\ud800": 1 }, { [Symbol("a")]: 1 }],
    ...[new (class Point {})(), new Date(0), new Map(), new Uint8Array(1), Object(1), Object.create({ a: 1 })],
    ...[Object.create(Object.create(null)), new (class List extends Array {})(), Object.assign([1], { more: 1 })],
  ].map((thing) => [thing, ""]);
  refused.push(
    [{ x: undefined }, ".x"],
    [{ toJSON: () => 1 }, ".toJSON"],
    [Object.defineProperty({}, "x", { get: assert.fail, enumerable: true }), ".x"],
    [Object.defineProperty({}, "x", { value: 1 }), ".x"],
    [new Array(2 ** 32 - 1), "[0]"],
  );
  for (const [thing, inner] of refused) {
    const error = { name: "FlowexprError", kind: "type", code: "lwir.non_hashable" };
    assert.throws(() => hash(thing), error);
    assert.throws(() => hash({ a: [0, { "b c": thing }] }), { ...error, path: `a[1]["b c"]${inner}` });
  }
  const loop = [];
  loop.push({ again: loop });
  assert.throws(() => hash(loop), { message: "[0].again: a value that holds itself has no hash" });
});

test("plain JSON of any realm is hashed in its canonical form", () => {
  const canonical = '{"__proto__":1,"a":[[],[]],"constructor":{},"toJSON":[1,true,null,"é",1e+30]}';
  const expected = `sha256:${createHash("sha256").update(canonical).digest("hex")}`;
  const twice = [];
  assert.equal(hash({ ...JSON.parse(canonical), a: [twice, twice], constructor: Object.create(null) }), expected);
  assert.equal(hash(runInNewContext("JSON.parse(canonical)", { canonical })), expected);
});

test("a value that is too deep or too large has no hash", () => {
  const nested = (levels, wrap) => Array.from({ length: levels }).reduce(wrap, "x".repeat(1000));
  assert.throws(() => hash(nested(100_000, (inner) => [inner])), { kind: "limit" });
  assert.throws(() => hash(nested(100, (inner) => [inner, inner])), { kind: "limit" });
});
