// How JavaScript's values read, and how results come back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { compile, Context, convert, evaluate } from "flowexpr";

/** A program reads a key in another way once it has used it often, so each result is asked for many times. */
function gives(source, context, expected, options) {
  const program = compile(source, options);
  for (let turn = 0; turn < 20; turn++) assert.deepStrictEqual(program.eval(context), expected, source);
}

function fails(source, context, expected, options) {
  const program = compile(source, options);
  for (let turn = 0; turn < 20; turn++) assert.throws(() => program.eval(context), expected, source);
}

test("whole numbers are ints, up to where a double stands for only one", () => {
  gives("n", { n: 2 }, 2, { types: { n: "int" } });
  gives("[a, b, c] | map(it | type)", { a: 2.0, b: 2.5, c: 2 ** 53 }, ["int", "float", "float"]);
  gives("n", { n: 1e18 }, 1e18);
});

test("a BigInt is exact in both directions", () => {
  gives("n + 1", { n: 2n ** 62n }, 2n ** 62n + 1n);
  gives("[n, m]", { n: 2n ** 64n - 1n, m: -(2n ** 63n) }, [2n ** 64n - 1n, -(2n ** 63n)]);
  gives("n", { n: 5n }, 5);
  gives("n", '{"n": 9007199254740993}', 9007199254740993n);
  gives(["get", "n"], { n: 2n ** 60n + 1n }, 2 ** 60, { dialect: "algal" });
  fails("n + 1", { n: 2n ** 64n }, { kind: "overflow" });
  fails("a.n", { a: { n: 10n ** 400n } }, /a BigInt that is beyond every number at `a.n`/);
});

test("only own enumerable properties are read", () => {
  class Ticket {
    id = 1;
    get secret() {
      return 2;
    }
  }
  const hidden = Object.defineProperty({ shown: 1 }, "hidden", { value: 2 });
  const context = { ticket: new Ticket(), hidden, heir: Object.create({ legacy: 1 }), list: [1], text: "a" };
  for (const path of ["ticket.constructor", "ticket.toString", "heir.constructor", "hidden.__proto__"]) {
    const [root, key] = path.split(".");
    fails(`${root}['${key}']`, context, { kind: "missing" });
    gives(`${root}[key] | exists`, { ...context, key }, false);
  }
  for (const path of ["ticket.secret", "hidden.hidden", "heir.legacy"]) fails(path, context, { kind: "type" });
  fails("list.length", context, { kind: "type" });
  fails("text.length", context, { kind: "type" });
  gives("[ticket, hidden | keys, heir | keys]", context, [{ id: 1 }, ["shown"], []]);
  gives("a", Object.assign(Object.create(null), { a: runInNewContext("({ b: 1 })") }), { b: 1 });
});

test("a key is found in objects of any size", () => {
  const large = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`k${at}`, at]));
  const rows = [...Array(30).fill({ k7: 1 }), large, { k7: 2 }, large];
  gives("rows | map(it.k7) | sum", { rows }, 46);
  gives("[large | length, large | length, large | values | sum]", { large }, [5000, 5000, 12_497_500]);
});

test("undefined is absent, and null in an array", () => {
  gives("a.b | default(3)", { a: { b: undefined } }, 3);
  gives("[a, a | length, a | keys]", { a: { b: undefined, c: 1 } }, [{ c: 1 }, 1, ["c"]]);
  gives("list", { list: Object.assign(Array(3), [undefined, 1]) }, [null, 1, null]);
  fails("a", { a: undefined }, { kind: "unknown_name" });
});

test("keys have JavaScript's order", () => {
  gives("a | keys", { a: { z: 1, 2: 1, b: 1, 1: 1 } }, ["1", "2", "z", "b"]);
  assert.equal(compile("a").evalJson('{"a": {"z": 1, "2": 1}}'), '{"z":1,"2":1}');
});

test("__proto__ is an ordinary key", () => {
  const text = '{"a": {"__proto__": {"polluted": true}, "constructor": 1}}';
  gives("a['__proto__'].polluted", JSON.parse(text), true);
  fails("a['__proto__']", { a: {} }, { kind: "missing" });
  const results = [text, JSON.parse(text), new Context(text)].map((context) => evaluate("a | merge({})", context));
  results.push(compile(JSON.parse(text), { mode: "template" }).eval().a);
  results.push(new Context().set(["a", "__proto__", "polluted"], true).set(["a", "constructor"], 1).toObject().a);
  for (const result of results) {
    assert.deepEqual(Object.keys(result), ["__proto__", "constructor"]);
    assert.equal(Object.getPrototypeOf(result), Object.prototype);
  }
  assert.equal({}.polluted, undefined);
});

test("a Date is a timestamp in flow, and one from a result keeps its offset", () => {
  gives("at + 36h", { at: new Date("2027-01-04T00:00:00Z") }, new Date("2027-01-05T12:00:00Z"));
  gives("a - b", { a: new Date(5_400_000), b: new Date(0) }, "1h30m");
  const exact = "2027-01-04T10:00:00.123456789+02:00";
  const at = convert(exact, "timestamp");
  assert.equal(at.toISOString(), "2027-01-04T08:00:00.123Z");
  assert.equal(JSON.stringify(at), `"${exact}"`);
  gives("at | string", { at }, exact);
  at.setTime(0);
  gives("at | string", { at }, "1970-01-01T00:00:00Z");
  fails("{{ input.at }}", { input: { at } }, /a Date at `input.at`/, { dialect: "lwir", mode: "text" });
  fails("at", { at: new Date(8e15) }, /a Date outside the years 0 to 9999 at `at`/);
});

test("what has no counterpart is an error with its path, once it is read", () => {
  const unusable = [
    [NaN, "NaN"],
    [-Infinity, "-Infinity"],
    [() => 1, "a function"],
    [Symbol("s"), "a symbol"],
    [new Map(), "a Map"],
    [Promise.resolve(), "a Promise"],
    [new Uint8Array(1), "a Uint8Array"],
    [new Date(NaN), "an invalid Date"],
    [new Context(), "a Context"],
    ["a\ud800", "a string with a lone surrogate"],
  ];
  for (const [value, name] of unusable) {
    const context = { a: { fine: 1, rows: [0, { "odd key": value }] } };
    const message = new RegExp(`${name} at \`a.rows\\[1\\]\\["odd key"\\]\``);
    gives("a.fine + (a.rows | length)", context, 3);
    for (const source of ["a", "a.rows[1]['odd key']", "a | to_json"])
      fails(source, context, { kind: "type", message });
    assert.throws(() => new Context(context), message);
  }
  fails("a['0']", { a: new Uint8Array(1) }, /cannot look for key `0` in a Uint8Array at `a`/);
  fails("a | keys", { a: { "\ud800": 1 } }, /a key with a lone surrogate at `a\[\*\]`/);
});

test("a computed key stays out of a path", () => {
  fails("table[secrets.key] + 1", { table: { hunter2: NaN }, secrets: { key: "hunter2" } }, /NaN at `table\[\*\]`/);
});

test("a cycle is an error with its path", () => {
  const node = { id: 1, children: [] };
  node.children.push({ parent: node });
  const expected = { kind: "limit", message: /holds itself at `tree.children\[0\].parent`/ };
  gives("tree.children[0].parent.id", { tree: node }, 1);
  for (const source of ["tree", "tree | to_json"]) fails(source, { tree: node }, expected);
  assert.throws(() => new Context({ tree: node }), expected);
  fails(["get", "tree", "id"], { tree: node }, { kind: "limit" }, { dialect: "algal" });
});

test("data that is enormous only when spelled out is refused", () => {
  let doubled = [1];
  for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
  assert.throws(() => evaluate("doubled", { doubled }, { limits: { result_bytes: 1e6 } }), { kind: "limit" });
  assert.throws(() => new Context({ sparse: Array(2 ** 32 - 1) }), { kind: "limit", message: /too large/ });
  assert.equal(evaluate("sparse | length", { sparse: Array(2 ** 32 - 1) }), 2 ** 32 - 1);
});

test("what a getter or a proxy throws is the cause of the error", () => {
  const cause = new Error("hunter2");
  const refuse = () => {
    throw cause;
  };
  const context = { a: Object.defineProperty({ fine: 1 }, "b", { get: refuse, enumerable: true }) };
  gives("a.fine", context, 1);
  fails("a.b + 1", context, { cause, message: /a property that threw an exception at `a.b`/ });
  assert.throws(() => evaluate("a | keys", { a: new Proxy({}, { ownKeys: refuse }) }), { cause });
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  fails("a.b", { a: proxy }, { name: "FlowexprError", kind: "type" });
});

test("plain data is handed on as it is, and only what is read is touched", () => {
  const output = { rows: [{ id: 1 }], text: "é".repeat(1000) };
  const context = {
    output,
    get costly() {
      throw new Error("read");
    },
  };
  assert.equal(evaluate("{next: output}", context).next, output);
});

test("text of every length and script crosses unchanged", () => {
  for (const unit of ["a", "é", "\u0100", "€", "😀", "\0", "\ufeff"]) {
    for (const count of [0, 1, 15, 16, 17, 47, 48, 49, 100_000]) {
      const text = unit.repeat(count);
      assert.deepEqual(evaluate("[text + '', map | merge({})]", { text, map: { [text]: 1 } }), [text, { [text]: 1 }]);
    }
  }
});

test("a context is an object, JSON as text or bytes, or prepared", () => {
  const text = '\ufeff{"a": {"b": "é"}}';
  const bytes = new TextEncoder().encode(text);
  const prepared = [text, bytes, { a: { b: "é" } }].map((data) => new Context(data));
  for (const context of [text, bytes, Buffer.from(text), ...prepared, new Context(prepared[0])])
    gives("a.b", context, "é");
  for (const context of [null, 3, [], new Map(), "[]"]) fails("1", context, /a context must be a map of roots/);
  fails("1", "{", { kind: "syntax" });
  fails("1", new Uint8Array([255]), { kind: "syntax" });
});

test("a prepared context grows, and is a copy", () => {
  const output = { score: 1 };
  const context = new Context({ inputs: {} }).set(["steps", "a"], output);
  const earlier = new Context(context);
  output.score = 2;
  context.set(["steps", "b"], 3);
  gives("steps.a.score + steps.b", context, 4);
  assert.deepEqual(earlier.toObject(), { inputs: {}, steps: { a: { score: 1 } } });
  assert.throws(() => context.set("steps.c", 1), /the path must be an array of strings/);
});
