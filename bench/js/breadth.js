// Time the cases that come on standard input. `driver/runners.py` describes the exchange.

import { createInterface } from "node:readline";

import { INTERFACES } from "./engines.js";
import { nanoseconds } from "./timing.js";

function outcomes(work) {
  const [ways, found, contexts] = [{}, {}, work.contexts.map((text) => JSON.parse(text))];
  for (const [name, prepare] of Object.entries(INTERFACES[work.interface ?? "default"])) {
    if (work.resting.includes(name)) continue;
    try {
      const [sweep, results] = [prepare(work), contexts.map(() => null)];
      if (!sweep) continue;
      sweep(contexts, results);
      found[name] = [0, results];
      ways[name] = () => sweep(contexts, results);
    } catch (error) {
      found[name] = String(error.message ?? JSON.stringify(error));
    }
  }
  for (const [name, time] of Object.entries(nanoseconds(ways, 240))) found[name][0] = time / contexts.length;
  return found;
}

// The answers are those of the last round, which generated code has given.
const plain = (_, value) => (typeof value === "bigint" ? Number(value) : value);
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(outcomes(JSON.parse(line)), plain));
}
