// Nothing is freed by hand, and nothing is lost by that.

import assert from "node:assert/strict";
import { test } from "node:test";

import { algal, compile, Context, convert, evaluate, Workflow } from "flowexpr";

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

test("running out of stack is an error, after which programs work again", () => {
  const program = compile("a + 1");
  let deep = [];
  for (let level = 0; level < 1_000_000; level++) deep = [deep];
  const unbounded = compile("deep | to_json", { limits: { depth: 1e9 } });
  assert.throws(() => unbounded.eval({ deep }), { name: "FlowexprError" });
  assert.equal(program.eval({ a: 1 }), 2);
  assert.equal(unbounded.eval(new Context({ deep: [] })), "[]");
});
