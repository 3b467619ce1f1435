// Time the cases that come on standard input. `driver/runners.py` describes the exchange.

import { createInterface } from "node:readline";

import { compile } from "../../bindings/js/dist/full/node.js";
import { engines } from "./engines.js";
import { nanoseconds } from "./timing.js";

function ours({ source, dialect, mode }) {
  const program = compile(source, { dialect, mode, limits: dialect === "algal" ? { fuel: 1_000_000 } : undefined });
  return (context) => program.eval(context);
}

function outcomes(work) {
  const entrants = {
    flowexpr: ours,
    "cel-js": work.cel && engines["cel-js"],
    // Its other way, `build`, generates code, which a strict content security policy forbids.
    "json-logic-engine": work.logic && (() => engines["json-logic-engine run"]({ logic: JSON.parse(work.logic) })),
  };
  const [ways, found, contexts] = [{}, {}, work.contexts.map((text) => JSON.parse(text))];
  for (const [name, prepare] of Object.entries(entrants)) {
    if (!prepare || work.resting.includes(name)) continue;
    try {
      const evaluate = prepare(work);
      found[name] = [0, contexts.map((context) => evaluate(context) ?? null)];
      ways[name] = () => contexts.forEach((context) => evaluate(context));
    } catch (error) {
      found[name] = String(error.message ?? JSON.stringify(error));
    }
  }
  for (const [name, time] of Object.entries(nanoseconds(ways, 150))) found[name][0] = time / contexts.length;
  return found;
}

const plain = (_, value) => (typeof value === "bigint" ? Number(value) : value);
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(outcomes(JSON.parse(line)), plain));
}
