// This file makes a function of a plan.
//
// The function takes the arguments of the program's method, and gives the program's result. It knows only usual values and
// raises no errors, but gives up and calls the module. It does not count fuel either, but only makes sure that the fuel
// would have lasted, from prices that are too high. So whatever it answers, the module would have answered too.

import { isWithin } from "../bounds.js";
import { NODES, nodesLeftAfter } from "../plain.js";
import { Want } from "../protocol.js";
import { UNREAD } from "../recall.js";
import type { RunOptions } from "../types.js";
import { Evaluator } from "./nodes.js";
import type { Plan } from "./plan.js";
import { isMap, isUsual } from "./runtime.js";
import { bounded, truth } from "./values.js";
import type { Settings } from "./writer.js";

export type Generated = (context?: unknown, options?: RunOptions) => unknown;

/** What a generated function needs of its program. A negative fuel is the program's own budget. */
export interface Host extends Settings {
  planOf(): Plan | null;
  budgetOf(options: RunOptions | undefined): number;
  /** Runs the program in the module. See `recall` for `trail`. */
  giveUp(context: unknown, fuel: number, trail?: unknown[]): unknown;
}

/** A unit of fuel builds fewer bytes of a result than this, and a node of plain data counts for fewer than that. */
const [BYTES_FOR_FUEL, BYTES_FOR_NODE] = [64, 1024];

/** One call in this many goes through each object to its end. It is a prime, so that no short cycle of contexts hides one. */
const SAMPLING = 17;

/** @throws {EvalError} where generated code is not allowed. */
export function generate(plan: Plan, want: Want, host: Host): Generated {
  const w = new Evaluator(plan, host);
  const { bounds, resultBytes } = plan;
  const [, resultRoom = 0, textBytes = Infinity, , , , largestBudget = Infinity] = bounds ?? [];
  // With this little fuel, no text or result that the code builds can pass a limit.
  const mostFuel = Math.floor(Math.min(resultBytes / BYTES_FOR_FUEL, textBytes / 2, 1 << 29));
  const nodes = Math.floor(Math.min(resultBytes / BYTES_FOR_NODE, NODES));

  // An engine folds the prices into this constant for as long as no call has brought a budget.
  w.emit(`var f=${plan.budget <= largestBudget ? Math.min(plan.budget, mostFuel) : -1};`);
  w.emit(`if(g>=0)f=g<=${largestBudget}?Math.min(g,${mostFuel})|0:-1;`);
  w.charge(plan.fuel);
  if (!host.isPlain) w.emit(`var counts=--n<0;if(counts)n=${SAMPLING - 1};`);
  if (host.hasHook) w.require(`${w.use(isUsual)}(c)`);
  if (bounds !== null) w.require(`${w.use(isWithin)}(c,${w.use(bounds)},${host.isPlain})`);
  for (const root of plan.required) w.follow(w.slots[0], [[root, null]], "Unknown");
  const result = resultOf(w, want);
  if (!w.known.includes(w.slots[0].names)) w.require(`${w.use(isMap)}(c)`);
  w.emit(`return ${result};`);

  const body = w.statements.map((statement) => (typeof statement === "string" ? statement : statement()));
  const trail = host.isPlain ? "" : `[${w.trail}].concat(t??[])`;
  const unread = w.unread.map((name) => `,${name}=${w.use(UNREAD)}`).join("");
  // The options are a rest parameter, since a call with too few arguments takes several nanoseconds longer.
  const budget = want === Want.Verdict ? "" : `if(o.length>0)g=${w.use(host.budgetOf)}(o[0]);`;
  const source = `"use strict";const [${w.imports.map((_, at) => `h${at}`)}]=imports;let ${["n=0", ...w.states]};
return function flowexpr(c,...o){var g=-1,t,z=${nodes},b=${resultRoom}${unread};if(c===undefined)c={};${budget}
fail:try{\n${body.join("\n")}\n}catch{}return giveUp(c,g,${trail})}`;
  return new Function("imports", "giveUp", source)(w.imports, host.giveUp) as Generated;
}

function resultOf(w: Evaluator, want: Want): string {
  const { tree, json, resultBytes } = w.plan;
  const value = w.evaluate(tree, want === Want.Value);
  if (value.kind !== "boolean" && !value.isBuilt) bounded(w, value);
  if (want === Want.Value) return value.code;
  if (want === Want.Verdict) return truth(w, value, w.plan.truth);
  w.require(`${json[3] === "json"}&&${w.use(nodesLeftAfter)}(${value.code},${NODES})>=0`);
  const text = w.variable(`JSON.stringify(${value.code})`);
  w.require(`3*${text}.length<=${resultBytes}`);
  return text;
}
