// This file makes a function of a plan.
//
// The function gives the program's result, or `undefined` to give up. It knows only usual values and raises no errors.
// It does not count fuel either, but only makes sure that the fuel would have lasted, from prices that are too high.
// So whatever it answers, the module would have answered too.

import { isWithin } from "../bounds.js";
import { NODES, nodesLeftAfter } from "../plain.js";
import { Want } from "../protocol.js";
import { UNREAD } from "../recall.js";
import { Evaluator } from "./nodes.js";
import type { Plan } from "./plan.js";
import { isMap, isUsual } from "./runtime.js";
import { bounded, truth } from "./values.js";
import type { Settings } from "./writer.js";

/** A negative `fuel` is the program's own budget. */
export type Generated = (context: unknown, fuel: number) => unknown;

/** Where a generated function leaves what it has read when it gives up. See `recall`. */
export interface TrailKeeper {
  trail: unknown[] | undefined;
}

/** A unit of fuel builds fewer bytes of a result than this, and a node of plain data counts for fewer than that. */
const [BYTES_FOR_FUEL, BYTES_FOR_NODE] = [64, 1024];

/** @throws {EvalError} where generated code is not allowed. */
export function generate(plan: Plan, want: Want, settings: Settings, keeper: TrailKeeper): Generated {
  const w = new Evaluator(plan, settings);
  const { bounds, resultBytes } = plan;
  const [, resultRoom = 0, textBytes = Infinity, , , , largestBudget = Infinity] = bounds ?? [];
  // With this little fuel, no text or result that the code builds can pass a limit.
  const mostFuel = Math.floor(Math.min(resultBytes / BYTES_FOR_FUEL, textBytes / 2, 1 << 29));
  const nodes = Math.floor(Math.min(resultBytes / BYTES_FOR_NODE, NODES));

  w.emit(`if(f<0)f=${plan.budget};`);
  w.require(`f<=${largestBudget}`);
  w.emit(`f=Math.min(f,${mostFuel})|0;`);
  w.charge(plan.fuel);
  if (!settings.isPlain) w.emit(`var counts=${w.use(w.widths)}.isSampled();`);
  if (settings.hasHook) w.require(`${w.use(isUsual)}(c)`);
  if (bounds !== null) w.require(`${w.use(isWithin)}(c,${w.use(bounds)},${settings.isPlain})`);
  for (const root of plan.required) w.follow(w.slots[0], [[root, null]], "Unknown");
  const result = resultOf(w, want);
  if (!w.known.includes(w.slots[0].names)) w.require(`${w.use(isMap)}(c)`);
  w.emit(`return ${result};`);

  const body = w.statements.map((statement) => (typeof statement === "string" ? statement : statement()));
  const leaveTrail = settings.isPlain ? "" : `${w.use(keeper)}.trail=[${w.trail}].concat(t??[]);`;
  const unread = w.unread.map((name) => `,${name}=${w.use(UNREAD)}`).join("");
  const source = `"use strict";const [${w.imports.map((_, at) => `h${at}`)}]=imports;
return function flowexpr(c,f){var t,z=${nodes},b=${resultRoom}${unread};
fail:try{\n${body.join("\n")}\n}catch{}${leaveTrail}}`;
  return new Function("imports", source)(w.imports) as Generated;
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
