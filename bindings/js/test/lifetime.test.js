// Nothing is freed by hand, and nothing is lost by that.

import assert from "node:assert/strict";
import { test } from "node:test";

/** The engine's instances, of which each restart makes one more. */
const instances = [];
const { Instance } = WebAssembly;
WebAssembly.Instance = function (...given) {
  const instance = new Instance(...given);
  if (instance.exports.allocated) instances.push(instance);
  return instance;
};
// Under a name of its own the module is loaded afresh, even where several files of tests share a process.
const { algal, compile, Context, convert, evaluate, Workflow } = await import(`${import.meta.resolve("flowexpr")}?own`);

const IS_BUN = "Bun" in globalThis;
const megabytesInUse = () => instances.at(-1).exports.allocated() / 2 ** 20;

/** Makes enough programs to evict all that is not long-lived. */
function churn() {
  for (let turn = 0; turn < 3000; turn++) compile(`${turn}`);
}

test("a program outlives its eviction, whatever became of its arguments", () => {
  const [source, types] = [{ text: "{{ n | my.twice }}" }, { n: "int" }];
  const program = compile(source, { mode: "template", types, functions: { "my.twice": (n) => 2 * n } });
  const guard = new algal.Consumer("guard", { contract: "algal.expr.v1", program: ["get", "value"] });
  [source.text, types.n] = ["changed", "string"];
  for (let round = 0; round < 2; round++) {
    churn();
    assert.deepEqual(program.eval({ n: 2 }), { text: 4 });
    assert.equal(guard.activate({ value: true }).value, true);
  }
});

test("a context outlives its eviction with every type and the order of its keys", () => {
  const text =
    '{"f": 2.0, "big": 18446744073709551615, "huge": [1e30, -9223372036854775809], "map": {"b": null, "1": true}}';
  const context = new Context(text).set(["at"], convert("2027-01-04T10:00:00.000000001+02:00", "timestamp"));
  const program = compile("[f | type, big, huge | map(it | type), map, at, at | type]");
  const before = program.evalJson(context);
  churn();
  assert.equal(program.evalJson(context), before);
  context.set(["f"], "é");
  churn();
  assert.equal(evaluate("f", context), "é");
});

test("runs outlive their eviction, whether or not they have ended", () => {
  const file =
    "flow: 1\ninputs: {wait: 'duration'}\nsteps: [{id: a}, {id: b, got: '{{ steps.a.output }}'}]\noutputs: {all: '{{ steps.b.output }}'}";
  const workflow = new Workflow(file);
  const finish = (run) => {
    for (let tasks; (tasks = run.takeReady()).length > 0;) for (const { id } of tasks) run.finish(id, { rows: [id] });
    return run;
  };
  const [ended, running] = [finish(workflow.start({ wait: "90m" })), workflow.start({ wait: "90m" })];
  const facts = (run) => [run.status, run.output, run.error, run.report(), evaluate("inputs.wait * 2", run.context())];
  const before = facts(ended);
  churn();
  for (const run of [ended, finish(running), finish(workflow.start({ wait: "90m" }))])
    assert.deepEqual(facts(run), before);
  assert.deepEqual(ended.takeReady(), []);
  assert.throws(() => ended.finish("a"), /not waiting/);
});

test("memory stays flat in a loop that never yields", () => {
  const text = JSON.stringify({ pad: "x".repeat(1_000_000) });
  const peakAfter = (count) => {
    for (let turn = 0; turn < count; turn++) compile({ text }, { mode: "template" });
    return process.resourceUsage().maxRSS / 1024;
  };
  const warm = peakAfter(200);
  assert(peakAfter(1000) - warm < 500);
});

/** Overflows the stack inside the engine, which takes a raised limit. */
function crash() {
  let deep = [];
  for (let level = 0; level < 1_000_000; level++) deep = [deep];
  const before = instances.length;
  assert.throws(() => evaluate("deep | to_json", { deep }, { limits: { depth: 1e9 } }), /started afresh/);
  assert.equal(instances.length, before + 1);
}

const FAN_OUT = `flow: 1
inputs: {xs: "list[int]"}
steps:
  - {id: each, for_each: "{{ inputs.xs }}", ticket: "{{ item | my.ticket | default('none') }}"}
  - {id: last, got: "{{ steps.each.output }}", ticket: "{{ 1 | my.ticket }}"}
outputs: {all: "{{ steps.last.output }}"}`;

for (const [name, lose] of Object.entries({ "a restart": crash, eviction: churn })) {
  test(`${name} loses no program, workflow, filter or context`, () => {
    const program = compile("a | my.next", { functions: { "my.next": (a) => a + 1 } });
    const workflow = new Workflow("flow: 1\nsteps: [{id: a}]");
    const data = { a: 1, list: [1] };
    const bytes = new TextEncoder().encode('{"a": 1}');
    const contexts = [new Context(data), new Context('{"a": 1}'), new Context(bytes)];
    const copy = new Context(contexts[0]);
    for (const context of contexts) context.set(["a"], 2).set(["b", "c"], data.list);
    assert.throws(() => copy.set(["a"], Symbol()));
    data.list.push(2);
    bytes.fill(0);
    lose();
    for (const context of contexts) assert.deepEqual([program.eval(context), context.toObject().b], [3, { c: [1] }]);
    assert.deepEqual(copy.toObject(), { a: 1, list: [1] });
    assert.equal(workflow.start().takeReady()[0].id, "a");
  });

  test(`${name} leaves a run where it was, and calls no filter again`, () => {
    let tickets = 0;
    const functions = { "my.ticket": (item) => (item === 0 ? undefined : ++tickets) };
    const run = new Workflow(FAN_OUT, { functions }).start({ xs: [0, 1, 2] });
    const tasks = run.takeReady();
    run.finish(tasks[1].id, "one");
    const [report, context, calls] = [run.report(), run.context(), tickets];
    const seen = context.toObject();
    lose();
    assert.deepEqual([run.report(), run.takeReady(), tickets], [report, [], calls]);
    assert.throws(() => run.finish(tasks[1].id), /not waiting/);
    run.finish(tasks[0].id, "zero");
    run.finish(tasks[2].id, "two");
    lose();
    const [last] = run.takeReady();
    assert.deepEqual(last.params, { got: ["zero", "one", "two"], ticket: calls + 1 });
    run.finish(last.id, 7);
    assert.deepEqual([run.status, run.output, context.toObject()], ["completed", { all: 7 }, seen]);
  });
}

test("a run whose filter crashes the engine still waits for the task that was being finished", () => {
  let isDoomed = true;
  let deep = [];
  for (let level = 0; level < 1_000_000; level++) deep = [deep];
  const ticket = () => (isDoomed ? evaluate("deep | to_json", { deep }, { limits: { depth: 1e9 } }) : 1);
  const file = 'flow: 1\nsteps: [{id: a}, {id: b, ticket: "{{ steps.a.output | my.ticket }}"}]';
  const run = new Workflow(file, { functions: { "my.ticket": ticket } }).start();
  run.takeReady();
  assert.throws(() => run.finish("a", 1), /started afresh/);
  isDoomed = false;
  run.finish("a", 1);
  assert.deepEqual(run.takeReady()[0].params, { ticket: 1 });
});

test("a caller's own stack overflow is its own, and does not restart the engine", () => {
  const [program, context] = [compile("n + 1"), new Context({ n: 0 })];
  const nested = compile(`${"[n] | map(".repeat(100)}n${") | first".repeat(100)}`);
  const workflow = new Workflow("flow: 1\nsteps: [{id: a}]");
  const run = workflow.start();
  let deep = 1;
  for (let level = 0; level < 190; level++) deep = { deep };
  const same = compile("[deep == other, deep | to_json]");
  const other = structuredClone(deep);
  const before = instances.length;
  const calls = [
    (n) => program.eval({ n }),
    (n) => nested.eval({ n }),
    () => same.eval({ deep, other }),
    (n) => evaluate(`'a' | matches('a{${n % 50}}')`),
    (n) => context.set(["n"], n),
    () => run.report(),
    () => workflow.start(),
  ];
  for (const call of calls) {
    // This tries the call on the way back from the very end of the stack, until there is room for it.
    const dive = (n) => {
      try {
        return [dive(n + 1)];
      } catch (error) {
        if (!(error instanceof RangeError) && !IS_BUN) throw error;
        return call(n);
      }
    };
    dive(0);
  }
  const walk = (n) => program.eval({ n }) + walk(n + 1);
  assert.throws(() => walk(0));
  // Bun does not always tell how much stack is left. There it is enough that nothing is lost.
  if (!IS_BUN) assert.equal(instances.length, before);
  assert.equal(run.takeReady().length, 1);
});

test("a context whose values keep being replaced holds only the latest", () => {
  const [context, text] = [new Context(), "x".repeat(1_000_000)];
  const peak = () => process.resourceUsage().maxRSS / 1024;
  const before = peak();
  for (let turn = 0; turn < 1000; turn++) {
    context.set(["latest"], [turn, text]);
    // Bun lets garbage grow with its heap, which the other tests have made large.
    if (turn % 50 === 0) globalThis.Bun?.gc(true);
  }
  assert(peak() - before < 500);
  crash();
  assert.equal(evaluate("latest[0]", context), 999);
});

test("the cache of evaluate is bounded by bytes, compiled patterns included", () => {
  crash();
  for (let round = 0; round < 2; round++) {
    for (let n = 0; n < 30; n++) {
      assert.equal(
        evaluate(String.raw`s | matches('^[\\w.+-]{1,64}@t${n}\\.[\\w-]{1,63}$')`, { s: "a@t7.b" }),
        n === 7,
      );
    }
  }
  assert(megabytesInUse() < 80);
});

test("contexts that are all in use make way for each other, and none is lost", () => {
  crash();
  const json = JSON.stringify({ pad: "x".repeat(50_000_000) });
  const contexts = Array.from({ length: 30 }, (_, n) => new Context(json).set(["n"], n));
  contexts.forEach((context, n) => assert.equal(evaluate("n", context), n));
  assert(megabytesInUse() < 1100);
});
