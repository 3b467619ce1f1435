// The limits of a run, and what its tasks and its report share.

import assert from "node:assert/strict";
import { test } from "node:test";

import { check, dryRun, Workflow } from "flowexpr";

const FAN_OUT = `flow: 1
inputs: {xs: "list[json]"}
steps:
  - {id: each, for_each: "{{ inputs.xs }}", one: "{{ item }}", all: "{{ inputs.xs }}"}`;
const numbers = (length) => Array.from({ length }, (_, at) => at);

function complete(run) {
  while (run.status === "running") {
    const tasks = run.takeReady();
    assert(tasks.length > 0 || run.status !== "running");
    for (const { id } of tasks) run.finish(id, 1);
  }
  return run;
}

test("what tasks share is converted once, and so is what a report shares", () => {
  const xs = numbers(3000);
  const run = new Workflow(FAN_OUT, { limits: { result_bytes: 2 ** 30 } }).start({ xs });
  const tasks = run.takeReady();
  assert.deepEqual([tasks.length, tasks[2999].params], [3000, { one: 2999, all: xs }]);
  assert(tasks.every(({ params }) => params.all === tasks[0].params.all));
  for (const { id } of tasks) run.finish(id);
  const { status, steps } = run.report();
  const lists = steps.flatMap(({ params }) => params).flatMap((params) => (params?.all ? [params.all] : []));
  assert.deepEqual([status, lists.length, new Set(lists).size], ["completed", 3000, 1]);
});

test("a task that JavaScript cannot be given fails, and the others are not lost", () => {
  const file = FAN_OUT.replace(', all: "{{ inputs.xs }}"', "");
  const run = new Workflow(file).start({ xs: [1, 10n ** 30n, 3] });
  const tasks = run.takeReady();
  assert.deepEqual(
    tasks.map(({ params }) => params.one),
    [1, 3],
  );
  for (const { id } of tasks) run.finish(id);
  assert.equal(run.status, "failed");
  assert.match(run.report().error.message, /cannot be given its parameters/);
});

test("an output that is refused leaves its task open", () => {
  const run = new Workflow(FAN_OUT).start({ xs: [1] });
  const [{ id }] = run.takeReady();
  assert.throws(() => run.finish(id, { n: NaN }), { kind: "type" });
  run.finish(id, { n: 1 });
  assert.equal(run.status, "completed");
});

test("a report is JSON, whatever its values", () => {
  const file = 'flow: 1\ninputs: {id: "int", at: "timestamp", wait: "duration"}\nsteps: [{id: a, all: "{{ inputs }}"}]';
  const report = new Workflow(file)
    .start({ id: 2n ** 60n + 1n, at: "2027-01-04T10:00:00+02:00", wait: "90m" })
    .report();
  assert.equal(report.steps[0].params.all.id, 2n ** 60n + 1n);
  assert.match(JSON.stringify(report), /"id":"?1152921504606846977"?,"at":"2027-01-04T10:00:00\+02:00","wait":"1h30m"/);
});

test("a workflow takes limits, and a run may change them", () => {
  const workflow = new Workflow(FAN_OUT, { limits: { tasks: 2 } });
  const inputs = { xs: numbers(3) };
  assert.match(complete(workflow.start(inputs)).error.message, /`tasks` is 2/);
  assert.equal(complete(workflow.start(inputs, { limits: { tasks: 3 } })).status, "completed");
  assert.equal(complete(workflow.start(inputs, { limits: { tasks: 3, run_fuel: 1 } })).error.code, "fuel");
  assert.throws(() => workflow.start(inputs, { limits: { task: 3 } }), { kind: "argument", message: /`tasks`/ });
  assert.throws(() => new Workflow(FAN_OUT, { limits: { fuel: -1 } }), /whole number/);
  assert.equal(check(FAN_OUT, { limits: { document_nodes: 3 } })[0].code, "limit");
});

test("result_bytes bounds a report, and the run goes on", () => {
  const run = new Workflow(FAN_OUT).start({ xs: numbers(100) }, { limits: { result_bytes: 10_000 } });
  assert.throws(() => run.report(), { kind: "limit", message: /result_bytes/ });
  assert.equal(complete(run).status, "completed");
});

test("a dry run takes limits, and a report that is too large is one of its problems", () => {
  const scenario = JSON.stringify({
    inputs: { xs: numbers(100) },
    results: { each: numbers(100).map(() => ({ output: 1 })) },
  });
  assert.equal(dryRun(FAN_OUT, scenario, { limits: { tasks: 2 } }).report.error.code, "limit");
  assert.match(
    dryRun(FAN_OUT, scenario, { limits: { result_bytes: 10_000 } }).problems.workflow[0].message,
    /result_bytes/,
  );
});

test("a change to one task's parameters never shows in another's", () => {
  const run = new Workflow(`flow: 1
inputs: {rows: "json"}
steps:
  - {id: small, for_each: "{{ [1, 2] }}", headers: {accept: json}}
  - {id: large, for_each: "{{ [1, 2] }}", rows: "{{ inputs.rows }}"}`).start({
    rows: Array.from({ length: 2000 }, (_, id) => ({ id })),
  });
  const small = run.takeReady();
  small[0].params.headers.token = "one";
  assert.deepEqual(small[1].params, { headers: { accept: "json" } });
  for (const { id } of small) run.finish(id);
  const [first, second] = run.takeReady();
  assert.equal(first.params.rows, second.params.rows);
  assert.throws(() => first.params.rows.pop(), TypeError);
  assert.throws(() => (first.params.rows[0].id = -1), TypeError);
});
