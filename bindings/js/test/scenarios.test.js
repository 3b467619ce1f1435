// Scenarios, played with the host's real filters.

import assert from "node:assert/strict";
import { test } from "node:test";

import { dryRun } from "flowexpr";

const FILE = `flow: 2
inputs: {title: "string"}
steps: [{id: post, retry: {max: 2}, with: "{{ inputs.title | acme.slug }}"}]
`;
const SCENARIO = `inputs: {title: Crash on save}
results: {post: {output: 1}, post@2: {output: 2}}
filters: {acme.slug: {output: stub}}
expect: {steps: {post@1: {params: {with: crash-on-save}}}}
`;
const host = "filters.'acme.slug' = {input = 'string', returns = 'string'}";

test("a real filter wins over the scenario's stub, which serves where there is none", () => {
  const functions = { "acme.slug": (title) => title.toLowerCase().replaceAll(" ", "-") };
  assert.deepEqual(dryRun(FILE, SCENARIO, { functions }).differences, []);
  assert.deepEqual(dryRun(FILE, SCENARIO, { functions, host }).differences, []);
  assert.equal(dryRun(FILE, SCENARIO, { host }).differences[0].actual, '"stub"');
});

test("a result for a task that the run did not have is a warning", () => {
  const [{ severity, span }] = dryRun(FILE, SCENARIO, { host }).problems.scenario;
  assert.deepEqual([severity, SCENARIO.slice(...span)], ["warning", "post@2"]);
});
