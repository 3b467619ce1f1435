// Whether a part of the context can be handed on as it is. Looking is about ten times quicker than copying.

import type { Bag } from "./properties.js";

/** Anything deeper or larger, such as data that holds itself, is left to the engine and its limits. */
const DEPTH = 64;
const NODES = 4_000_000;

let budget = NODES;

export function renewPlainBudget(): void {
  budget = NODES;
}

/** Whether a copy through the engine would come out the same. */
export function isPlain(value: unknown): boolean {
  try {
    return typeof value === "string" || isPlainAt(value, 0);
  } catch {
    return false;
  }
}

function isPlainAt(value: unknown, depth: number): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value === "number") return value - value === 0 && !Object.is(value, -0);
  if (typeof value !== "object") return typeof value === "boolean";
  if (value === null) return true;
  if (depth === DEPTH) budget = 0;
  if (Array.isArray(value)) {
    if ((budget -= value.length + 1) < 0) return false;
    for (const item of value) if (!isPlainAt(item, depth + 1)) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const name in value) {
    if (--budget < 0 || !name.isWellFormed() || !isPlainAt((value as Bag)[name], depth + 1)) return false;
  }
  return true;
}
