// Print the rows of the suite `js` as JSON Lines. Takes the folder of the data, and the words that pick rows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { compile, Context } from "../../bindings/js/dist/full/node.js";
import { engines } from "./engines.js";
import { nanoseconds } from "./timing.js";
import { workloads } from "./workloads.js";

const [folder, ...words] = process.argv.slice(2);
const runtime = process.versions.bun ? "Bun" : "Node";

const load = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

function besidePeers(work) {
  const context = load(work.context);
  const ways = {};
  for (const [name, prepare] of Object.entries(engines)) {
    // json-logic-engine's `run` has no step that compiles.
    if (work.compiles && name.endsWith("run")) continue;
    const evaluate = prepare(work);
    ways[name] = work.compiles ? () => prepare(work)(context) : () => evaluate(context);
    assert.equal(ways[name](), work.answer, name);
  }
  if (!work.compiles) {
    const [evaluate, prepared] = [engines.flowexpr(work), new Context(context)];
    ways["on a Context"] = () => evaluate(prepared);
  }
  const { flowexpr, "cel-js": cel, jexl, ...references } = nanoseconds(ways, 3000);
  return { ours: flowexpr, cel, jexl, references };
}

/** The growth of the peak over a million compilations and evaluations in one synchronous loop, after a warm-up. */
function memoryGrowth() {
  const context = load("run.json");
  const peakAfter = (count) => {
    for (let turn = 0; turn < count; turn++) {
      const source = `[input.user | upper, input.id + ${turn}, run.labels]`;
      assert.equal(compile(source).eval(turn % 10 ? context : new Context(context))[1], 48213 + turn);
    }
    return process.resourceUsage().maxRSS / 1024;
  };
  // JavaScript's own heap grows until its first full collection, which in Bun comes after two million.
  const warm = peakAfter(3_000_000);
  return peakAfter(1_000_000) - warm;
}

const isPicked = (...names) => words.every((word) => names.join(" ").toLowerCase().includes(word.toLowerCase()));
const print = (row) => console.log(JSON.stringify(row));

// This comes first, since a peak that the peers have raised would hide a leak.
const memory = { table: "Growth of JavaScript's memory", name: `${runtime}, a million compilations and evaluations` };
if (isPicked(memory.table, memory.name)) print({ ...memory, ours: memoryGrowth(), limit: 16, unit: "MiB" });

for (const [name, work] of Object.entries(workloads)) {
  if (!isPicked(runtime, name)) continue;
  const { ours, cel, jexl, references } = besidePeers(work);
  const [celTarget, jexlTarget] = [/W[245]/.test(name) ? 1 : null, work.compiles ? null : 3];
  print({ table: `${runtime}, beside cel-js`, name, ours, peers: { "cel-js": cel }, target: celTarget, references });
  print({ table: `${runtime}, beside jexl`, name, ours, peers: { jexl }, target: jexlTarget });
}
