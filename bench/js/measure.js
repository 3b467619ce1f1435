// Print as JSON Lines the rows of the suite `js` that are no cases. Takes the words that pick rows.

import assert from "node:assert/strict";

import { Environment } from "@marcbachmann/cel-js";
import jexl from "jexl";

import { algal, compile, Context } from "../../bindings/js/dist/full/node.js";
import { nanoseconds } from "./timing.js";

const words = process.argv.slice(2);
const runtime = process.versions.bun ? "Bun" : "Node";

const run = { input: { id: 48213, user: "ada", backend: "vulkan" }, a: { tps: 61.5 }, b: { tps: 55 } };
const rows = Array.from({ length: 1000 }, (_, id) => ({ id, name: `user ${id}`, score: id / 8, tags: ["db", "p1"] }));

function print(table, name, measure) {
  const title = `${table} ${name}`.toLowerCase();
  if (words.every((word) => title.includes(word.toLowerCase())))
    console.log(JSON.stringify({ table, name, ...measure() }));
}

/** Times `ours` beside `peers`, which must all give `answer`. */
function race(answer, ours, peers, target = null) {
  for (const work of [ours, ...Object.values(peers)]) assert.equal(work(), answer);
  const { flowexpr, ...others } = nanoseconds({ flowexpr: ours, ...peers }, 1000);
  return { ours: flowexpr, peers: others, target };
}

/** The growth of the peak over a million compilations and evaluations in one synchronous loop, after a warm-up. */
function memoryGrowth() {
  const peakAfter = (count) => {
    for (let turn = 0; turn < count; turn++) {
      const source = `[input.user | upper, input.id + ${turn}, a]`;
      assert.equal(compile(source).eval(turn % 10 ? run : new Context(run))[1], 48213 + turn);
    }
    return process.resourceUsage().maxRSS / 1024;
  };
  // JavaScript's own heap grows until its first full collection, which in Bun comes after two million.
  const warm = peakAfter(3_000_000);
  return { ours: peakAfter(1_000_000) - warm, limit: 16, unit: "MiB" };
}

// This comes first, since a peak that the peers have raised would hide a leak.
print("Growth of JavaScript's memory", `${runtime}, a million compilations and evaluations`, memoryGrowth);

print("JavaScript, compile and run once", runtime, () => {
  const [cel, guard] = [
    new Environment({ unlistedVariablesAreDyn: true }),
    'a.tps / b.tps > 1.05 && input.backend == "vulkan"',
  ];
  const source = guard.replace("&&", "and");
  const peers = { "cel-js": () => cel.parse(guard)(run), jexl: () => jexl.compile(guard).evalSync(run) };
  return race(true, () => compile(source).eval(run), peers);
});

const stringify = { "JSON.stringify": () => JSON.stringify(rows) };

for (const generateCode of ["hot", "never"]) {
  const [table, how] = ["JavaScript, 1,000 records", `${runtime}, generateCode: ${generateCode}`];
  const [whole, filter] = ["rows", "rows | to_json"].map((source) => compile(source, { generateCode }));
  const json = JSON.stringify(rows);
  print(table, `evalJson, ${how}`, () => race(json, () => whole.evalJson({ rows }), stringify, 1 / 5));
  print(table, `to_json, ${how}`, () => race(json, () => filter.eval({ rows }), stringify, 1 / 5));
}

print("JavaScript, 1,000 records", `an algal request that reads none of them, ${runtime}`, () => {
  const request = { program: ["get", "n"], env: { n: true, rows } };
  return race(true, () => algal.evaluate(request).value, { "JSON.stringify": () => JSON.stringify(rows) !== "" });
});
