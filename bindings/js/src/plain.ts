// Plain data in the context is handed on as it is. To check that it is plain is about ten times quicker than a copy.

import { Memo } from "./handles.js";
import type { Properties } from "./properties.js";
import { recalled } from "./recall.js";

/** Anything deeper or larger, such as data that holds itself, is left to the engine and its limits. */
const DEPTH = 64;
export const NODES = 4_000_000;

/** Looking through this many code units of text takes about as long as looking at one node. */
const UNITS_PER_NODE = 64;
const FEW_KEYS = 16;
const FEW_NODES = 256;

/** A longer text of JSON would take too much room in the module. */
const LONGEST_JSON = 64 << 20;

let budget = NODES;
let jsonBudget = NODES;
/** Whether a number was met that is a float here, but that JSON may write as an integer. */
let hasLargeNumber = false;

/** The verdicts on large values, which a result may hold many times. Even to start on an object lists all its keys. */
const verdicts = new Memo<unknown, boolean>();

export function renewPlainBudget(): void {
  budget = jsonBudget = NODES;
}

/** Gives what is left of `nodes` after a look through `value`. Unless it is plain and fits, the bits of that are inverted. */
export function nodesLeftAfter(value: unknown, nodes: number): number {
  const outer = budget;
  budget = nodes;
  try {
    return isPlainAt(value, 0) ? budget : ~Math.max(budget, 0);
  } finally {
    budget = outer;
  }
}

/** The JSON text of `value`, if that reads back as the same value. */
export function plainJson(value: unknown): string | undefined {
  try {
    hasLargeNumber = false;
    const left = nodesLeftAfter(value, jsonBudget);
    jsonBudget = left < 0 ? ~left : left;
    const text = left < 0 || hasLargeNumber ? undefined : JSON.stringify(value);
    if (text === undefined || text.length <= LONGEST_JSON) return text;
  } catch {
    // The module reads the value again, and names the part that threw.
  }
  jsonBudget = 0;
  return undefined;
}

/** Whether a copy through the engine would come out the same. */
export function isPlain(value: unknown): boolean {
  try {
    if (typeof value === "string" || recalled.get(value)?.has(null)) return true;
    const known = verdicts.get(value);
    if (known !== undefined) return known;
    const before = budget;
    const verdict = isPlainAt(value, 0);
    return before - budget > FEW_NODES ? verdicts.set(value, verdict) : verdict;
  } catch {
    return false;
  }
}

function isPlainAt(value: unknown, depth: number): boolean {
  if (typeof value === "string") return isPlainText(value);
  if (typeof value === "number") return Math.abs(value) < 2 ** 53 ? !Object.is(value, -0) : isPlainLarge(value);
  if (typeof value !== "object") return typeof value === "boolean";
  if (value === null) return true;
  if (depth === DEPTH) budget = 0;
  if (Array.isArray(value)) {
    if ((budget -= value.length + 1) < 0) return false;
    for (let at = 0, { length } = value; at < length; at++) if (!isPlainAt(value[at], depth + 1)) return false;
    return (value as { toJSON?: unknown }).toJSON === undefined;
  }
  if (budget < 0 || Object.getPrototypeOf(value) !== Object.prototype || verdicts.get(value) === false) return false;
  for (const name in value) {
    if (--budget < 0 || !isPlainText(name) || !isPlainAt((value as Properties)[name], depth + 1)) return refuse(value);
  }
  return (value as Properties).toJSON === undefined || refuse(value);
}

function isPlainLarge(number: number): boolean {
  hasLargeNumber = true;
  return Number.isFinite(number);
}

function refuse(object: object): false {
  if (Object.keys(object).length > FEW_KEYS) verdicts.set(object, false);
  return false;
}

function isPlainText(text: string): boolean {
  if (text.length >= UNITS_PER_NODE && (budget -= (text.length / UNITS_PER_NODE) | 0) < 0) return false;
  return text.isWellFormed();
}
