// Journals, cancelling, and the recorded runs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { Workflow, WorkflowError } from "flowexpr";

const kit = new URL("../../../crates/flowexpr-testkit/", import.meta.url);
const read = (path) => readFileSync(new URL(path, kit));
const hostWith = (roots) =>
  `[roots]\n${Object.keys(roots)
    .map((root) => `${root} = "json"\n`)
    .join("")}`;

const sample = read("journals/orders.jsonl");
const [inputs, roots] = [{ payees: ["zed", "amy"] }, { secrets: { key: "js" } }];
const orders = new Workflow(read("journals/orders.yaml"), { host: hostWith(roots) });

test("the sample that all languages share is written", () => {
  const run = orders.start(inputs, { roots, journal: true });
  run.finish("quote", { rate: 0.5, id: 2n ** 64n - 1n, at: new Date("2026-03-01T12:00:00Z") });
  run.fail("pay[1]@1", "busy");
  run.finish("pay[0]@1", "réçu");
  assert.deepEqual([run.takeJournal(), run.takeJournal()], [String(sample), ""]);
  assert.equal(orders.hash, JSON.parse(String(sample).split("\n")[0]).workflow);
  assert.throws(() => orders.start(inputs, { roots }).takeJournal(), /without a journal/);
});

test("the sample is resumed and cancelled", () => {
  const run = orders.resume(sample, inputs, { roots });
  const [{ id, params, delay, delayMs, outputSchema }] = run.takeReady();
  assert.deepEqual(
    [id, params.with.url, delay, delayMs, outputSchema.type],
    ["pay[1]@2", "/pay/amy?key=js", "2s", 2000, "string"],
  );
  assert.deepEqual([run.cancel(), run.cancel()], [true, false]);
  assert.equal(orders.resume(sample + run.takeJournal(), inputs, { roots }).status, "cancelled");
  assert.equal(orders.resume(sample.subarray(0, sample.indexOf("ç") + 1), inputs, { roots }).cutShortLine, 4);
  assert.throws(() => orders.resume(sample, { payees: ["amy", "zed"] }, { roots }), /line 3 of the journal/);
});

test("the recorded runs pass when they are resumed after each wave", () => {
  const cases = readdirSync(new URL("conformance/runs/", kit))
    .flatMap((name) =>
      String(read(`conformance/runs/${name}`))
        .split("\n")
        .filter(Boolean)
        .map(JSON.parse),
    )
    .filter(({ mode }) => mode === "run");
  assert(cases.length > 0);
  for (const { id, dialect, source, inputs, roots = {}, fuel, results, expect } of cases) {
    const compile = () => new Workflow(source, { dialect, host: hostWith(roots), limits: fuel && { fuel } });
    if (expect.findings) {
      assert.throws(compile, WorkflowError, id);
      continue;
    }
    const [workflow, tasks] = [compile(), {}];
    let journal = "";
    let run, ready;
    for (;;) {
      run = workflow.resume(journal, inputs, { roots });
      ready = run.takeReady();
      for (const { id, params, delay } of ready) tasks[id] = { params, delay };
      const answered = ready.filter(({ id }) => Object.hasOwn(results, id));
      if (answered.length === 0) break;
      for (const { id } of answered) {
        if (run.status !== "running") break;
        if ("error" in results[id]) run.fail(id, results[id].error);
        else run.finish(id, results[id].output);
      }
      journal += run.takeJournal();
    }
    const failed = run.error?.step?.split("/").at(-1).split(/[[#@]/)[0] ?? null;
    const found = { status: run.status, output: run.output, failed, tasks, open: ready.map(({ id }) => id).sort() };
    // The cases write a time without a fraction of zero.
    const plain = JSON.parse(JSON.stringify(found).replaceAll('.000Z"', 'Z"'));
    assert.deepEqual(Object.fromEntries(Object.keys(expect).map((key) => [key, plain[key]])), expect, id);
  }
});
