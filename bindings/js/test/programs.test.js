// Compiling, errors, filters, and the parts that only some dialects have.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  algal,
  check,
  compile,
  complete,
  completeFile,
  dryRun,
  evaluate,
  FlowexprError,
  lwir,
  preview,
  Workflow,
} from "flowexpr";

function errorOf(work) {
  try {
    work();
  } catch (error) {
    assert(error instanceof FlowexprError);
    return error;
  }
  assert.fail("nothing was thrown");
}

test("spans index JavaScript's strings", () => {
  const error = errorOf(() => compile({ to: ["😀é {{ tags | lenght }}"] }, { mode: "template" }));
  assert.deepEqual([error.kind, error.phase, error.path], ["unknown_function", "check", "to[0]"]);
  assert.equal(error.source.slice(...error.span), "lenght");
  assert.equal(error.message, "to[0]: there is no filter `lenght`; did you mean `length`?");
  assert.match(error.render(), /tags \| lenght }}\n +\| +\^{6}\n/);

  const [warning] = compile("{{ '😀' | length }} ", { mode: "template" }).warnings;
  assert.equal(warning.source.slice(...warning.span), "'😀' | length");

  const file = "\ufeffflow: 1\r\nsteps:\r\n  - {id: a, say: '😀 {{ steps.b.output }}'}\r\n";
  assert.equal(file.slice(...check(file)[0].span), "b");
});

test("wrong options are named", () => {
  const refusals = [
    [{ dialect: "jinja" }, /there is no dialect `jinja`/],
    [{ mode: "bool" }, /there is no mode `bool`/],
    [{ mode: 1 }, /the mode must be a string/],
    [{ type: {} }, /there is no option `type`/],
    [{ limits: { fule: 1 } }, /there is no limit `fule`/],
    [{ functions: { "a.b": 1 } }, /must be a function/],
    [{ functions: { slug: () => 1 } }, /namespace.name/],
    [{ functions: { "a.b": { call: () => 1, fuel: -1 } } }, /whole number/],
  ];
  for (const [options, message] of refusals) assert.throws(() => compile("1", options), { phase: "check", message });
  for (const fuel of [-1, 1.5, NaN, "9"])
    assert.throws(() => compile("1").eval({}, { fuel }), /`fuel` must be a whole/);
  for (const source of [undefined, 1, () => 1]) assert.throws(() => compile(source), { phase: "check" });
});

test("no function passes over an option that it does not have", () => {
  const file = "flow: 1\nsteps: [{id: a}]";
  const calls = [
    (options) => compile("1", options),
    (options) => evaluate("1", {}, options),
    (options) => compile("1").eval({}, options),
    (options) => compile("1").explain({}, options),
    (options) => check(file, options),
    (options) => new Workflow(file, options),
    (options) => new Workflow(file).start({}, options),
    (options) => new algal.Consumer("guard", {}, options),
    (options) => complete("a", 0, options),
    (options) => completeFile(file, 0, options),
    (options) => preview("1", "", options),
    (options) => dryRun(file, "{}", options),
  ];
  for (const call of calls) {
    assert.match(errorOf(() => call({ secret: ["a"] })).message, /^there is no option `secret`; the options are `/);
    for (const options of [null, "lwir", ["a"]])
      assert.match(errorOf(() => call(options)).message, /must be an object/);
  }
  assert.throws(() => compile("1", { mdoe: "text" }), /`mode`.*`functions`/);
  assert.throws(() => compile("1", { functions: new Map() }), /`functions` must be an object/);
  assert.throws(() => compile("1", { functions: { "a.b": { call: String, return: "int" } } }), /no option `return`/);
});

test("an unusable result names its filter", () => {
  const { message } = errorOf(() => evaluate("1 | acme.load", {}, { functions: { "acme.load": async (id) => id } }));
  assert.equal(message, "cannot use a Promise; it is in the result of the filter `acme.load`");
});

test("a template of flow may hold a Date, as YAML readers make them", () => {
  const template = { since: new Date(0), count: "{{ 1 }}" };
  assert.deepEqual(evaluate(template, {}, { mode: "template" }), { since: new Date(0), count: 1 });
  assert.throws(() => compile(template, { mode: "template", dialect: "lwir" }), /a Date at `since`/);
});

test("fuel is told and can be set", () => {
  const program = compile("items | map(it * 2)");
  const { fuel } = program.run({ items: [1, 2] });
  assert.deepEqual(program.eval({ items: [1, 2] }, { fuel }), [2, 4]);
  assert.throws(() => program.eval({ items: [1, 2] }, { fuel: fuel - 1 }), { kind: "fuel" });
  assert.throws(() => evaluate("a and b", { a: true, b: true }, { mode: "condition", fuel: 1 }), { kind: "fuel" });
  assert(errorOf(() => program.run({ items: [1, "a"] })).fuel > 0);
});

test("a filter's arguments and result are converted, and it costs its fuel", () => {
  const later = {
    call: (at, days) => new Date(+at + days * 864e5),
    input: "timestamp",
    args: ["int"],
    returns: "timestamp",
    fuel: 500,
  };
  const { value, fuel } = compile("at | my.later(2) | string", { functions: { "my.later": later } }).run({
    at: "2027-01-01T00:00:00Z",
  });
  assert.equal(value, "2027-01-03T00:00:00Z");
  assert(fuel > 500);
});

test("a filter that gives nothing misses, and one that throws fails with that cause", () => {
  const cause = new Error("hunter2");
  const functions = {
    "my.find": (key, table) => table[key],
    "my.fail": () => {
      throw cause;
    },
    "my.late": async () => 1,
  };
  assert.deepEqual(evaluate("['a', 'b'] | map(it | my.find({a: 1}) | default(0))", {}, { functions }), [1, 0]);
  const message = "the filter `my.fail` threw an exception";
  assert.throws(() => evaluate("1 | my.fail | default(0)", {}, { functions }), { cause, message });
  assert.throws(() => evaluate("1 | my.late", {}, { functions }), /cannot use a Promise/);
});

test("a filter may call flowexpr, up to a depth", () => {
  const long = "x".repeat(100);
  const functions = {
    "my.down": (left) => (left === 0 ? long : program.eval({ left: left - 1, long: long + left })[1]),
    "my.safe": () => errorOf(() => evaluate("[1, {a: f}]", { f: NaN })).kind,
  };
  const program = compile("[long, left | my.down, 1 | my.safe, long]", { functions });
  assert.deepEqual(program.eval({ left: 10, long }), [long, long, "type", long]);
  let error = errorOf(() => program.eval({ left: 100, long }));
  while (error.cause) error = error.cause;
  assert.match(error.message, /may nest only 16/);
});

test("an explanation masks secrets and tells an error", () => {
  const context = { secrets: { a: "hunter2" }, token: "hunter2" };
  const explanation = compile("secrets.a == token and nope").explain(context, { secrets: ["token"] });
  assert.doesNotMatch(JSON.stringify(explanation), /hunter2/);
  assert.equal(compile("'é' + nope").explain({}).error.source.slice(6), "nope");
});

test("algal's consumers name their failures, and bill their work", () => {
  const envelope = (program) => ({ contract: "algal.expr.v1", program });
  const { error, work } = new algal.Consumer("guard", envelope(["get", "value"])).activate({ value: 1 });
  assert(error instanceof FlowexprError && error.failure && work > 0);
  assert(errorOf(() => new algal.Consumer("guard", envelope(["get", "other"]))).failure);
  const cell = new algal.Consumer("cell", envelope(["get", "a"]), { inputs: ["a"], output: { kind: "text" } });
  assert.equal(cell.activate('{"a": "hi"}').value, "hi");
  assert.throws(() => new algal.Consumer("judge", envelope(1)), /there is no consumer `judge`/);
});

test("hashes ignore the order of keys", () => {
  for (const hash of [algal.digest, lwir.hash]) {
    assert.equal(hash({ a: 1, b: [2] }), hash({ b: [2], a: 1 }));
    assert.notEqual(hash({ a: 1 }), hash({ a: 2 }));
  }
});

const FILE = `flow: 1
inputs: {to: "string"}
steps:
  - {id: greet, when: "inputs.to != ''", say: "Hi {{ inputs.to | my.shout }}", key: "{{ env.key }}"}
`;
const HOST = '[roots]\nenv = "map[string, string]"\n';
const functions = { "my.shout": (text) => text.toUpperCase() };

test("a file reads the same however it was saved", () => {
  const findings = check(FILE);
  assert(findings.length > 0);
  const saved = [Buffer.from(FILE), Buffer.from(`\ufeff${FILE}`, "utf16le")];
  for (const file of saved) assert.deepEqual(check(file), findings);
  for (const file of ["a: \ud800", new Uint8Array([0xc3])]) assert.equal(check(file)[0].code, "syntax");
  assert.throws(() => new Workflow(FILE), { name: "WorkflowError", findings });
  assert.throws(() => check(FILE, { host: "[roots" }), /the host profile:1/);
});

test("a run calls filters, masks its report and can fail", () => {
  const workflow = new Workflow(FILE, { host: HOST, functions });
  const run = workflow.start({ to: "Ada" }, { roots: { env: { key: "hunter2" } }, explain: true });
  const [task] = run.takeReady();
  assert.deepEqual(task.params, { say: "Hi ADA", key: "hunter2" });
  assert.throws(() => run.finish("other"), /not waiting for `other`/);
  run.fail(task.id, "timed out");
  assert.deepEqual([workflow.dialect, run.status, run.error.step], ["flow", "failed", "greet"]);
  assert.equal(evaluate("inputs.to", run.context()), "Ada");
  assert.equal(run.report().steps[0].explanations.length, 1);
  assert.doesNotMatch(JSON.stringify(run.report()), /hunter2/);
});
