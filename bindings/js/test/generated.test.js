// When code is generated, and what it must never do. `differential.test.js` holds it to the module's results.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { algal, compile, Context, evaluate } from "flowexpr";

import { compareHot, isAnswered, outcomeOf, seen, watching } from "./hot.js";
import { picker } from "./random.js";

const hot = (source, options) => compile(source, { generateCode: "always", ...options });

function repeat(times, work) {
  watching(() => Array.from({ length: times }, () => outcomeOf(work)));
}

test("code is generated once a program is hot, and not before", () => {
  const [program, context] = [compile("a.b > 1"), { a: { b: 2 } }];
  repeat(20, () => program.eval(context));
  assert(!isAnswered(() => program.eval(context)));
  repeat(300, () => program.eval(context));
  assert(isAnswered(() => program.eval(context)));
  assert.equal(program.eval(new Context(context)), true);
  assert.equal(program.eval('{"a": {"b": 0}}'), false);

  const [total, large] = [compile("xs | sum"), { xs: Array(5000).fill(1) }];
  assert(!isAnswered(() => total.eval(large)));
  assert(isAnswered(() => total.eval(large)));

  repeat(300, () => evaluate("a.b + 1", context, { plainData: true }));
  assert(isAnswered(() => evaluate("a.b + 1", context, { plainData: true })));
});

test("the options say when, and a wrong one is refused", () => {
  const [never, before] = [compile("n", { generateCode: "never" }), seen.sources.length];
  repeat(1000, () => never.eval({ n: 1 }));
  assert.equal(seen.sources.length, before);
  assert.throws(() => compile("n", { generateCode: false }), { kind: "argument", message: /`never`/ });
  assert.throws(() => compile("n", { plainData: "yes" }), { kind: "argument" });
});

test("code that keeps giving up is no longer tried", () => {
  const [program, before] = [hot("at > at"), seen.calls];
  repeat(1000, () => program.eval({ at: new Date(0) }));
  assert(seen.calls > before && seen.calls < before + 100, `${seen.calls - before} calls`);
});

/** Runs a hot program in a process of its own, and gives its results and how often it tried to generate code. */
function elsewhere(flags, prelude, options = {}) {
  const script = `${prelude}
    let attempts = 0;
    globalThis.Function = new Proxy(Function, { construct: (made, parts) => (attempts++, new made(...parts)) });
    const { compile } = await import("flowexpr");
    const programs = ["n + 1", "n + 2"].map((source) => compile(source, ${JSON.stringify(options)}));
    for (let n = 0; n < 1000; n++) programs.forEach((program) => program.eval({ n }));
    console.log(JSON.stringify([programs.map((program) => program.eval({ n: 1 })), attempts]));`;
  const cwd = new URL("..", import.meta.url);
  return JSON.parse(execFileSync("node", [...flags, "--input-type=module", "--eval", script], { cwd }));
}

test("where code may not be generated, that is tried once and all works", () => {
  assert.deepEqual(elsewhere(["--disallow-code-generation-from-strings"], ""), [[2, 3], 1]);
});

test("in a window it is tried only if asked for", () => {
  assert.deepEqual(elsewhere([], "globalThis.window = globalThis;"), [[2, 3], 0]);
  assert.deepEqual(elsewhere([], "globalThis.window = globalThis;", { generateCode: "hot" }), [[2, 3], 2]);
});

test("no text of a program becomes code", () => {
  const pick = picker(7);
  const pieces = [
    ...[
      '"',
      "'",
      "`",
      "\\",
      "${",
      "}",
      "{",
      ")",
      "]",
      ";",
      ",",
      "+",
      "/*",
      "*/",
      "//",
      "\n",
      "\r",
      "\u2028",
      "\u2029",
      "\t",
    ],
    ...[
      "</script>",
      "-->",
      "$&",
      "\\u0022",
      "😀",
      "__proto__",
      "constructor",
      "c",
      "f",
      "h0",
      "v1",
      "break fail",
      "PWNED()",
    ],
  ];
  globalThis.PWNED = () => assert.fail("a program's text was run");
  for (let round = 0; round < 300; round++) {
    const text = Array.from({ length: pick([1, 2, 4, 8]) }, () => pick(pieces)).join("");
    const quoted = JSON.stringify(text);
    const context = { input: { [text]: text, list: [text] } };
    const programs = [
      [`[input[${quoted}], {${quoted}: ${quoted}}, input[${quoted}] in [${quoted}], input.list | join(${quoted})]`, {}],
      [{ [text]: ["get", "input", text], other: ["sconcat", text, ["get", "input", text]] }, { dialect: "algal" }],
      [`${text.replaceAll("${", "")} \${input.list.0}`, { dialect: "lemonade", mode: "text" }],
      [`input[${quoted}]`, { types: { input: { type: "object", properties: { [text]: { enum: [text, "a"] } } } } }],
    ];
    const before = seen.sources.length;
    const answered = programs.map(([source, options]) => compareHot(source, options, [context]));
    // A long member of an enum is left to the module.
    assert.deepEqual(answered.slice(0, 3), [1, 1, 1], quoted);
    for (const source of seen.sources.slice(before)) {
      assert.doesNotMatch(source.replace(/"(?:[^"\\\n]|\\.)*"/g, ""), /PWNED|["'`\\$]|proto_/, quoted);
    }
  }
  delete globalThis.PWNED;
});

/** Wraps every property and element in a getter that counts its calls. */
function counted(value, counts, path = "") {
  if (typeof value !== "object" || value instanceof Date) return value;
  const copy = Array.isArray(value) ? [] : {};
  for (const [key, part] of Object.entries(value)) {
    const inner = counted(part, counts, `${path}/${key}`);
    const get = () => {
      counts[`${path}/${key}`] = (counts[`${path}/${key}`] ?? 0) + 1;
      if (part === "throws") throw new Error("no");
      return inner;
    };
    Object.defineProperty(copy, key, { enumerable: true, get });
  }
  return copy;
}

test("a getter is not run again after generated code has given up", () => {
  const data = { a: { b: 1, k: "b" }, rows: [{ n: 1 }, { n: 2 }, { n: 7n }], late: new Date(0), bad: "throws" };
  for (const source of [
    "[a.b, a.b, late]",
    "rows | map(it.n + a.b) | sum",
    "[a[a.k], rows[-2].n, rows | first | length, late]",
    "[a, late]",
    "[a.k, late, a | let(v, v.b)]",
    "a.b + bad",
    "rows | map(bad)",
    "rows | map(row, rows | slice(1) | count(it.n > row.n))",
    "[a.gone | default(1), rows | any(it.n == 2), gone]",
  ]) {
    const [cold, warm] = ["never", "always"].map((generateCode) => {
      const counts = {};
      const [program, context] = [compile(source, { generateCode }), counted(data, counts)];
      const [calls, answers] = [seen.calls, seen.answers];
      const outcome = watching(() => outcomeOf(() => program.eval(context)));
      return { counts, error: outcome.error, gaveUp: seen.calls > calls && seen.answers === answers };
    });
    // To suggest a name for a missing root, the module goes through the roots that the source does not name.
    const isNamed = (path) => source.includes(path.split("/")[1]);
    const counts = Object.entries(cold.counts).map(([path, count]) => [path, isNamed(path) ? 1 : count]);
    assert.deepEqual(warm, { ...cold, counts: Object.fromEntries(counts), gaveUp: true }, source);
  }
});

test("only own enumerable properties are read, however the program was warmed up", () => {
  const wide = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`k${at}`, at]));
  const program = hot("user.admin | default(false)");
  for (const others of [{}, wide]) {
    repeat(20_000, () => program.eval({ user: { ...others, admin: true } }));
    assert(isAnswered(() => program.eval({ user: { ...others, admin: true } })));
    const hidden = Object.defineProperty({ ...others }, "admin", { value: true });
    assert.throws(() => program.eval({ user: hidden }), { message: /not enumerable/ });
  }
  assert.throws(() => program.eval({ user: Object.create({ admin: true }) }), { message: /inherited/ });
  for (const plainData of [false, true]) {
    const each = hot("user.admin | default(false)", { plainData });
    repeat(20_000, () => each.eval({ user: { name: "Ada" } }));
    Object.prototype.admin = true;
    try {
      assert.equal(each.eval({ user: { name: "Ada" } }), false);
    } finally {
      delete Object.prototype.admin;
    }
  }
});

test("a program that was warmed up on small objects soon stops listing a large one", () => {
  let listings = 0;
  const keys = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`k${at}`, at]));
  const wide = new Proxy(keys, { ownKeys: (target) => (listings++, Reflect.ownKeys(target)) });
  const program = hot("user.k0");
  assert(isAnswered(() => program.eval({ user: { k0: 0 } })));
  repeat(200, () => program.eval({ user: wide }));
  assert(listings < 20, `${listings} listings`);
});

test("the code for a program grows no faster than the program", () => {
  const squares = `n${" | let(v, (v * v)".repeat(20)}${")".repeat(20)}`;
  const repeats = `'${"a".repeat(50_000)}' | let(v, [s, ${Array(200).fill("v == s")}])`;
  for (const source of [squares, repeats]) {
    assert.equal(compareHot(source, { limits: { fuel: 1e9, result_bytes: 2 ** 31 } }, [{ n: 1, s: "" }]), 1);
    assert(seen.sources.at(-1).length < 200_000);
  }
});

test("each result has lists and maps of its own, and the host's as they are", () => {
  const [program, user] = [hot("{tags: ['a'], user: user}"), { name: "Ada" }];
  assert(isAnswered(() => program.eval({ user }).tags.push("b")));
  assert.deepEqual(program.eval({ user }), { tags: ["a"], user });
  assert.equal(program.eval({ user }).user, user);
});

test("a built list or map that a name puts in several places is a copy in each", () => {
  const context = { n: 1, xs: [1, 2], s: "a,b" };
  for (const [source, dialect] of [
    ["[n] | let(v, [v, v])"],
    ["s | split(',') | let(v, [v, v])"],
    ["{n: n} | let(v, [v, v])"],
    ["[[n]] | let(v, [v[0], v | first])"],
    ["{a: [n]} | let(v, xs | map(v.a))"],
    ["[{n: n}] | let(v, v + v)"],
    ["[{n: n}] | let(v, [v, v] | flatten | reverse)"],
    ["xs | map({n: it}) | map([it, it]) | first"],
    [["fold", ["get", "xs"], ["list", 1], "t", "x", ["list", ["get", "t"], ["get", "t"]]], "algal"],
  ]) {
    for (const plainData of [false, true]) {
      const [one, other] = hot(source, { dialect, plainData }).eval(context);
      assert.deepEqual(one, other, source);
      assert.notEqual(one, other, source);
    }
    compareHot(source, { dialect }, [context], { isJson: true });
  }
  // What stands only once, and what is the host's, still needs no module.
  for (const source of ["xs | map({n: it})", "xs | let(v, [v, v])", "{n: n} | let(v, v.n + 1)"]) {
    assert.equal(compareHot(source, {}, [context], { isJson: true }), 1, source);
  }
});

test("a hot program keeps the limits", () => {
  const xs = Array(300).fill(1);
  const cycle = { xs };
  cycle.self = cycle;
  const limits = { result_bytes: 100_000 };
  for (const source of [
    "xs | map(xs | map(it))",
    "xs | map(it) | let(ys, xs | map(ys))",
    "(s + s) | let(t, xs | map(t))",
  ]) {
    assert.equal(compareHot(source, { limits }, [{ xs, s: "a".repeat(900) }], { isJson: true }), 0, source);
  }
  assert.equal(compareHot("[self]", {}, [cycle]), 0);
  assert.equal(compareHot("xs | map(it)", { limits: { fuel: 500 } }, [{ xs }], { isJson: true }), 0);
});

test("a hot program keeps the bounds of algal's contract, up to the last byte", () => {
  const options = { dialect: "algal" };
  const ofSize = (size) => {
    const context = { n: 1, texts: Array(5).fill("é".repeat(25_000)), rest: "" };
    return { ...context, rest: "a".repeat(size - Buffer.byteLength(JSON.stringify(context))) };
  };
  const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);
  const wide = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`k${at}`, 1]));
  const edges = (over) => [
    ofSize(262_144 + over),
    ...[Array(1024 + over).fill(1), wide(256 + over), nested(31 + over), "é".repeat(32_768) + "a".repeat(over)].map(
      (part) => ({ n: 1, part }),
    ),
  ];
  assert.equal(compareHot(["get", "n"], options, edges(0), { isJson: true }), 5);
  assert.equal(compareHot(["get", "n"], options, edges(1), { isJson: true }), 0);
  for (const env of edges(1)) assert.equal(algal.evaluate({ program: ["get", "n"], env }).err.code, "EXPR_BOUNDS");
  assert.equal(compareHot(["get", "texts"], options, [ofSize(262_144)], { isJson: true }), 0);
  assert.equal(compareHot(["list", ["list", ["get", "part"]]], options, edges(0).slice(3, 4), { isJson: true }), 0);
  assert.equal(compareHot(["get", "n"], options, [{ n: 1 }], { fuel: 1_000_001 }), 0);
});
