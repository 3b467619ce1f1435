// Instances and other objects read as their owners expect, or are errors that name their paths.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { algal, check, compile, Context, convert, evaluate, lwir, Workflow } from "flowexpr";

/** The data itself, a copy of it, and a copy that has been evicted from the module and made again. */
function formsOf(data) {
  const evicted = new Context(data);
  for (let count = 0; count < 1100; count++) new Context();
  return [data, new Context(data), evicted];
}

function gives(source, contexts, expected, options) {
  const program = compile(source, options);
  for (const context of contexts) {
    for (let turn = 0; turn < 12; turn++) assert.deepStrictEqual(program.eval(context), expected, source);
  }
}

function fails(source, contexts, message, options) {
  const program = compile(source, options);
  for (const context of contexts) {
    for (let turn = 0; turn < 12; turn++) assert.throws(() => program.eval(context), { kind: "type", message }, source);
  }
}

class Money {
  #cents;
  constructor(cents, currency = "EUR") {
    this.#cents = cents;
    this.currency = currency;
  }
  get cents() {
    return this.#cents;
  }
}

class User {
  constructor(password = "hunter2") {
    Object.assign(this, { name: "Ada", password, card: "4111222233334444", team: { name: "db" } });
    this.team.members = [this];
  }
  toJSON() {
    return { name: this.name, card: "****", kind: "user" };
  }
}

test("instances that may differ in private state are never equal", () => {
  const state = new WeakMap();
  const symbol = Symbol("state");
  class Bare {
    #value;
    constructor(value) {
      this.#value = value;
    }
    reveal() {
      return this.#value;
    }
  }
  class Lowered {
    constructor(value) {
      state.set(this, value);
    }
  }
  class Keyed {
    constructor(value) {
      this[symbol] = value;
    }
  }
  const keep = (owner, value) => state.set(owner, value);
  class Minified {
    kind = "secret";
    constructor(value) {
      keep(this, value);
    }
  }
  function Old(value) {
    this.kind = "secret";
    state.set(Object(this), value);
  }
  Old.prototype.reveal = function () {
    return state.get(this);
  };
  class Token {}
  for (const Class of [Money, Bare, class extends Bare {}, Lowered, Keyed, Minified, Old, Token, Error]) {
    const a = new Class("1");
    const contexts = formsOf({ a, again: a, b: new Class("2") });
    for (const source of ["a == b", "a != b", "a in [b]", "[a] == [b]", "[a, b] | unique | length"]) {
      fails(source, contexts, /cannot use .* at `[ab][.[`]/);
    }
    gives("[a == again, a == null, [a, again] | unique | length]", contexts, [true, false, 1]);
  }
  gives("a == b", formsOf({ a: new Money(1), b: new Money(1, "USD") }), false);
  fails("a == {currency: 'EUR'}", formsOf({ a: new Money(1) }), /private state of an instance at `a/);
});

test("instances with public fields alone compare by them", () => {
  class Point {
    x = 1;
    color = "#fff";
    constructor() {
      Object.assign(this, { x: 1 });
    }
    move() {
      return this.move.bind(this);
    }
  }
  gives("[a == b, a == {x: 1, color: '#fff'}]", formsOf({ a: new Point(), b: new Point() }), [true, true]);
});

test("an instance or a dictionary without any state is an empty map", () => {
  function Dictionary() {}
  Dictionary.prototype = Object.create(null);
  const contexts = formsOf({ a: new (class Query {})(), b: new Dictionary(), c: new Dictionary() });
  gives("[a, a | to_json, a | non_empty | exists, b, b == c]", contexts, [{}, "{}", false, {}, true]);
});

test("an object whose whole content is not read is never written as an empty map", () => {
  class Hidden {
    #value = 1;
    reveal() {
      return this.#value;
    }
  }
  for (const a of [new Error("hunter2"), new Hidden()]) {
    const [contexts, message] = [formsOf({ a, input: { a } }), /at `(input\.)?a.*nothing that can be written out/];
    for (const source of ["a", "[a]", "a | to_json", "a | string"]) fails(source, contexts, message);
    fails("failed: {{ input.a }}", contexts, message, { dialect: "lwir", mode: "template" });
    assert.throws(() => compile("a").evalJson({ a }), message);
    assert.doesNotMatch(compile("a != null").explain({ a }).text, /hunter2/);

    const file = `{flow: 1, inputs: {a: "json"}, steps: [{id: s, a: "{{ inputs.a }}"}]}`;
    const run = new Workflow(file).start({ a });
    assert.deepEqual([run.takeReady(), run.report().status], [[], "failed"]);
    assert.match(run.error.message, /cannot be given its parameters: .* at `a/);
  }
  gives("a | to_json", formsOf({ a: Object.assign(new Error(), { code: 7 }) }), '{"code":7}');
});

test("naming what is there but not read is an error that no default catches", () => {
  const contexts = formsOf({
    price: new Money(5),
    error: new Error("hunter2"),
    foreign: runInNewContext("new TypeError('hunter2')"),
    heir: Object.create({ legacy: 1 }),
  });
  const unread = {
    "price.cents": "a getter of a class",
    "error.message": "a property that is not enumerable",
    "foreign.message": "a property that is not enumerable",
    "error.name": "an inherited property",
    "heir.legacy": "an inherited property",
  };
  for (const [path, what] of Object.entries(unread)) {
    for (const source of [
      path,
      `${path} | default(0)`,
      `${path} | exists`,
      `${path} != null`,
      `${path}.deeper | default(0)`,
    ]) {
      fails(source, contexts, new RegExp(`${what} at \`${path}\``));
    }
  }
  for (const source of ["'cents' in price", "price | pick(['cents'])", "[1] | count(price.cents | exists)"]) {
    fails(source, contexts, /a getter of a class at `price/);
  }
  fails("price.cents | exists", contexts, /a getter of a class/, { mode: "condition" });
  fails(["has", ["get", "price"], "cents"], contexts, /a getter of a class/, { dialect: "algal" });
  gives("[price.other | default(1), error.code | default(2), heir.other | default(3)]", contexts, [1, 2, 3]);
  gives("error | non_empty | exists", contexts, true);
  gives("ctx.error", formsOf({ ctx: { error: new Error() } }), true, { dialect: "pyconveyor", mode: "condition" });
  fails(
    "a.to_text | default(0)",
    [
      {
        a: new (class A {
          to_text() {}
        })(),
      },
    ],
    /a method at `a.to_text`/,
  );
  fails("a.b | default(0)", [{ a: new Proxy({}, { get: (it, key) => (key === "b" ? 1 : it[key]) }) }], /its proxy/);
  fails("price[key] | default(0)", [{ price: new Money(5), key: "cents" }], /a getter of a class at `price\[\*\]`/);
  assert.match(compile("price.cents > 1").explain(contexts[0]).error.message, /a getter of a class/);
});

test("what toJSON leaves out is read by name, and never listed or printed", () => {
  const literal = {
    ...new User(),
    toJSON() {
      const form = { ...this, card: "****", kind: "user" };
      delete form.password;
      delete form.team;
      return form;
    },
  };
  const shown = { name: "Ada", card: "****", kind: "user" };
  for (const user of [new User(), literal]) {
    const contexts = formsOf({ user, rows: [{ user }] });
    gives("[user.password, user.card, user.kind]", contexts, ["hunter2", "4111222233334444", "user"]);
    gives("[user, rows, user | merge({})]", contexts, [shown, [{ user: shown }], shown]);
    gives("[user | keys, user | length, user == rows[0].user]", contexts, [Object.keys(shown), 3, true]);
    gives("user | to_json", contexts, JSON.stringify(user));
    gives("{{ user }}", contexts, JSON.stringify(user), { mode: "text" });
    for (const context of contexts) {
      assert.doesNotMatch(JSON.stringify(compile("[user, rows]").explain(context)), /hunter2|4111|password/);
      assert.throws(() => evaluate("user.pasword", context), /^(?![^]*password)/);
    }
  }
  gives("a == b", formsOf({ a: new User("one"), b: new User("other") }), false);
  gives("user.team.name", [{ user: new User() }], "db");
  fails("user.team.name", [new Context({ user: new User() })], /holds itself or is too deep at `user.team`/);
  const functions = { "acme.user": () => new User() };
  gives("[1 | acme.user] | map([it, it.password, it.card])", [{}], [[shown, "hunter2", "4111222233334444"]], {
    functions,
  });
});

test("algal reads unlisted members as the other dialects do", () => {
  const contexts = formsOf({ user: new User(), price: new Money(5) });
  gives(["get", "user", "password"], contexts, "hunter2", { dialect: "algal" });
  gives(["get", "user"], contexts, new User().toJSON(), { dialect: "algal" });
  fails(["get", "price", "cents"], contexts, /a getter of a class at `price.cents`/, { dialect: "algal" });
});

test("an array reads as what its toJSON gives", () => {
  const keys = Object.assign(["public", "hunter2"], { toJSON: () => ["public"] });
  gives("[a, a | to_json]", formsOf({ a: { keys } }), [{ keys: ["public"] }, '{"keys":["public"]}']);
});

test("a large object keeps what toJSON hides behind a listed name", () => {
  const names = Array.from({ length: 40 }, (_, at) => `a_rather_long_name_${at}`);
  const filled = (value) => Object.fromEntries(names.map((name) => [name, value]));
  const contexts = formsOf({ a: { ...filled(1), toJSON: () => filled(0) }, key: names[7] });
  gives(`[a.${names[39]}, a[key], a | values | sum]`, contexts, [1, 1, 0]);
});

test("a run keeps what toJSON leaves out, and does not report it", () => {
  const run = new Workflow(`flow: 1
steps:
  - {id: load}
  - {id: use, user: "{{ steps.load.output }}", size: "{{ steps.load.output.password | length }}"}
outputs: {user: "{{ steps.load.output }}"}`).start();
  run.finish(run.takeReady()[0].id, new User());
  const [task] = run.takeReady();
  assert.deepEqual(task.params, { user: new User().toJSON(), size: 7 });
  run.finish(task.id);
  assert.doesNotMatch(JSON.stringify([run.report(), run.output, run.context().toObject()]), /hunter2|4111/);
});

test("an object that cannot be listed is an error, not an empty map", () => {
  const token = { value: "hunter2", toJSON: () => "***" };
  gives("token.value", [{ token }], "hunter2");
  for (const source of ["token", "token | to_json", "token == token"]) {
    fails(source, [{ token }], /`toJSON` gives no object at `token`/);
  }
  const values = [
    [new Set([1]).values(), /Iterator at `a`/],
    [new Set([1]), /a Set at `a`/],
    [new URL("https://example.com"), /a URL at `a`/],
    [Object("text"), /a boxed String at `a`/],
    [new Proxy([], { get: (it, key) => (key === "length" ? NaN : it[key]) }), /without a valid length at `a`/],
  ];
  for (const [a, message] of values) fails("a | length", [{ a }], message);
});

test("a Date reads as its time, whatever its subclass says", () => {
  class Odd extends Date {
    getTime() {
      return 5;
    }
  }
  gives("at | string", [{ at: new Odd(0) }, { at: runInNewContext("new Date(0)") }], "1970-01-01T00:00:00Z");
});

test("bytes are read as they are, whatever their properties say", () => {
  const other = new Context({ kept: 1 });
  const encode = (text) => new TextEncoder().encode(text);
  for (const name of ["byteLength", "length", "byteOffset", "buffer"]) {
    for (const value of [0, 1, 2 ** 31]) {
      const lying = (text) => Object.defineProperty(encode(text), name, { value });
      const bytes = lying(JSON.stringify({ a: "x".repeat(100_000) }));
      gives("a | length", [bytes, new Context(bytes)], 100_000);
      assert.deepEqual(check(lying("flow: 1\nsteps: [{id: a}]")), []);
    }
  }
  const detached = encode("{}");
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  fails("1", [detached], /a Uint8Array whose buffer is gone/);
  fails("1", [Object.defineProperty(new Float64Array(9), Symbol.toStringTag, { value: "Uint8Array" })], /a context/);
  gives("kept", [other], 1);
});

test("the option default reads other values, wherever objects are read", () => {
  const options = {
    default(value) {
      if (value instanceof Set) return [...value];
      if (value instanceof Map) return Object.fromEntries(value);
      if (value instanceof Money) return { cents: value.cents };
      if (value instanceof URL) return value.href;
      if (Number.isNaN(value)) return null;
    },
  };
  const data = { m: new Map([["tags", new Set([1])]]), at: { price: new Money(5) }, url: new URL("a:b"), n: NaN };
  const plain = { m: { tags: [1] }, at: { price: { cents: 5 } }, url: "a:b", n: null };
  gives("{m: m, at: at, url: url, n: n}", [data], plain, options);
  gives("[m.tags[0], at.price.cents, at.price.currency | exists]", [data], [1, 5, false], options);
  assert.deepEqual(evaluate("m", data, options), plain.m);
  assert.deepEqual(new Context(data, options).set(["more"], data).toObject(), { ...plain, more: plain });
  assert.deepEqual(convert(data, "json", options), plain);
  assert.equal(lwir.hash(data, options), lwir.hash(plain));
  assert.equal(algal.digest(data, options), algal.digest(plain));
  const envelope = { contract: "algal.expr.v1", program: ["eq", ["get", "value"], "a:b"] };
  assert.equal(new algal.Consumer("guard", envelope, options).activate({ value: data.url }).value, true);
  gives("1 | acme.set", [{}], [1], { ...options, functions: { "acme.set": (it) => new Set([it]) } });

  const file = `{flow: 1, inputs: {m: "json"}, steps: [{id: a}], outputs: {all: "{{ [inputs.m, steps.a.output] }}"}}`;
  const run = new Workflow(file, options).start({ m: data.m });
  run.finish(run.takeReady()[0].id, data);
  assert.deepEqual(run.output, { all: [plain.m, plain] });

  fails("a", [{ a: /a/ }], /a RegExp at `a`/, options);
  assert.throws(() => compile("1", { default: 1 }), /`default` must be a function/);
});

test("the option default is asked once for a value, and only where it is needed", () => {
  const asked = [];
  const hook = (value) => asked.push(value) && evaluate("n + 1", { n: 1 });
  const context = {
    tags: new Set(),
    point: new (class Point {
      x = 1;
    })(),
    unused: new Map(),
  };
  assert.deepEqual(evaluate("[tags, tags, point]", context, { default: hook }), [2, 2, { x: 1 }]);
  assert.deepEqual(asked, [context.tags]);

  const cause = new Error("hunter2");
  const refuse = () => {
    throw cause;
  };
  const message = /`default` threw an exception at `tags`/;
  assert.throws(() => evaluate("tags != null", context, { default: refuse }), { cause, message });
});
