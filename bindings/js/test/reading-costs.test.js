// Reading something again costs no fuel, so it must cost no work that grows with its size. Nothing here is timed:
// the tests count the work, or are so large that doing it again would pass a limit.

import assert from "node:assert/strict";
import { test } from "node:test";

import { compile, Context, evaluate } from "flowexpr";

const rows = Array(20_000).fill(0);

/** How often `work` calls the method `name` of `owner`. */
function calls(owner, name, work) {
  const original = owner[name];
  let count = 0;
  owner[name] = function (...given) {
    count++;
    return original.apply(this, given);
  };
  try {
    work();
  } finally {
    owner[name] = original;
  }
  return count;
}

test("a long string is looked through once, even with a lone surrogate", () => {
  const program = compile("rows | count(body != null)", { generateCode: "never" });
  for (const body of ["é".repeat(1e6), `${"a".repeat(1e6)}\ud800`]) {
    const work = () => assert.equal(program.eval({ rows, body }), rows.length);
    assert.equal(calls(String.prototype, "isWellFormed", work), 1);
  }
});

test("a string that many rows share is copied once", () => {
  const body = "a".repeat(1e6);
  assert.equal(evaluate("rows | count(it.body != null)", { rows: rows.map(() => ({ body })) }), rows.length);
});

test("long strings of one length stay apart, wherever they differ", () => {
  const padded = (before, middle) => `${"a".repeat(before)}${middle}`.padEnd(20_000, "a");
  const texts = [0, 1, 9999, 19_996].flatMap((at) => Array.from({ length: 300 }, (_, id) => padded(at, id)));
  const context = { texts: [...texts, ...texts.map((text) => [...text].join(""))] };
  const result = evaluate("texts | map(it)", context);
  assert(result.every((text, at) => text === context.texts[at]));
});

test("an object of undefined values is not listed for each read", () => {
  let listings = 0;
  const sparse = new Proxy(Object.fromEntries(rows.map((_, at) => [`k${at}`, undefined])), {
    ownKeys: (target) => (listings++, Reflect.ownKeys(target)),
  });
  assert.equal(evaluate("rows | map([sparse, sparse | length])", { rows, sparse }).length, rows.length);
  assert(listings <= 3, `${listings} listings`);
});

test("a BigInt beyond every number is never written out", () => {
  assert.equal(evaluate("rows | count(n != null)", { rows, n: 1n << 10_000_000n }), rows.length);
});

test("data that a result holds many times is read about once", () => {
  const users = rows.map((_, id) => ({ id }));
  assert(evaluate("users | map(users)", { users }).every((each) => each === users));

  const few = users.slice(0, 700);
  const work = () => assert.equal(compile("few | map(few)").evalJson({ few }), JSON.stringify(few.map(() => few)));
  assert(calls(Object, "keys", work) < (few.length * few.length) / 5);
});

test("the module's memory grows in few steps", () => {
  const sizes = new Set();
  const { get } = Object.getOwnPropertyDescriptor(WebAssembly.Memory.prototype, "buffer");
  const spy = function () {
    const buffer = get.call(this);
    sizes.add(buffer.byteLength);
    return buffer;
  };
  Object.defineProperty(WebAssembly.Memory.prototype, "buffer", { get: spy });
  try {
    new Context({ rows: Array.from({ length: 1_000_000 }, (_, id) => ({ id, name: "Ada" })) });
  } finally {
    Object.defineProperty(WebAssembly.Memory.prototype, "buffer", { get });
  }
  assert(sizes.size < 20, `${sizes.size} steps`);
});

test("JSON that repeats an object past result_bytes is refused before it is printed", () => {
  let reads = 0;
  const user = (id) => Object.defineProperty({ id }, "name", { enumerable: true, get: () => `user ${++reads}` });
  const users = Array.from({ length: 20_000 }, (_, id) => user(id));
  for (const source of ["users | map(users)", "users | map({all: [users]})"]) {
    reads = 0;
    assert.throws(() => compile(source).evalJson({ users }), { kind: "limit", message: /result_bytes/ });
    // To list an object reads each property, and so does printing it.
    assert.equal(reads, 2 * users.length);
  }
  const rows = Array.from({ length: 50 }, (_, id) => ({ id }));
  const json = JSON.stringify(rows.map(() => rows));
  assert.equal(compile("rows | map(rows)", { limits: { result_bytes: json.length } }).evalJson({ rows }), json);
});

test("algal copies only the parts of its context that a program reads", () => {
  const env = { n: 1, users: Array.from({ length: 1000 }, (_, id) => ({ id })) };
  const work = () => assert.equal(compile(["get", "n"], { dialect: "algal" }).run(env).value, 1);
  assert(calls(Object, "keys", work) < 10);
});

test("plain data is printed without being listed object by object", () => {
  const users = Array.from({ length: 1000 }, (_, id) => ({ id, score: id / 8, name: `é"${id}` }));
  for (const print of [() => compile("users").evalJson({ users }), () => evaluate("users | to_json", { users })]) {
    assert(calls(Object, "keys", () => assert.equal(print(), JSON.stringify(users))) < 10);
  }
  const program = compile("value | to_json");
  for (const value of [users, [1e20, 2 ** 53]]) {
    assert.deepEqual(program.run({ value }), program.run(new Context({ value })));
  }
});
