// A dialect may bound its whole context by contract. To check that here is much quicker than to copy it into the module.

import type { Properties } from "./properties.js";

/** These are the fields of the engine's `Bounds`. A size is that of compact JSON. */
export type Bounds = [
  contextBytes: number,
  resultBytes: number,
  textBytes: number,
  listLength: number,
  mapLength: number,
  depth: number,
  fuel: number,
];

/** No number has a longer text, and no code unit a longer escape. */
const [NUMBER_BYTES, UNIT_BYTES] = [25, 6];

/** No room is this large. */
const NO_SIZE = 1 << 28;

const bytesIn = (text: string) => new TextEncoder().encode(text).length;

/** Whether `context` is plain data that keeps the bounds. Only one that comes near them is measured exactly. */
export function isWithin(context: unknown, bounds: Bounds, isPlain: boolean): boolean {
  const most = bounds[0];
  const room = roomAfter(context, NUMBER_BYTES * most, bounds, isPlain, 0);
  return room >= 0 && (NUMBER_BYTES * most - room <= most || bytesIn(JSON.stringify(context)) <= most);
}

/**
 * Takes an estimate from above of the size of `value` from `room`. The rest is negative unless `value` fits and is plain
 * data, which with `isPlain` is taken on trust.
 */
export function roomAfter(value: unknown, room: number, bounds: Bounds, isPlain: boolean, depth: number): number {
  if (typeof value !== "object" || value === null) return room - sizeOf(value, bounds, isPlain);
  if (depth === bounds[5] || (!isPlain && (value as Properties).toJSON !== undefined)) return -1;
  let count = 0;
  if (Array.isArray(value)) {
    count = value.length;
    if (!(count <= bounds[3])) return -1;
    for (let at = 0; at < count && room >= 0; at++) room = roomAfter(value[at], room, bounds, isPlain, depth + 1);
    return room - 2 - count;
  }
  if ((depth === 0 || !isPlain) && Object.getPrototypeOf(value) !== Object.prototype) return -1;
  for (const name in value) {
    const member = (value as Properties)[name];
    room -= sizeOfText(name, bounds, isPlain) + 2;
    if (typeof member !== "object") room -= sizeOf(member, bounds, isPlain);
    else room = roomAfter(member, room, bounds, isPlain, depth + 1);
    if (room < 0) return -1;
    count++;
  }
  return count <= bounds[4] ? room - 2 : -1;
}

function sizeOf(scalar: unknown, bounds: Bounds, isPlain: boolean): number {
  if (typeof scalar === "string") return sizeOfText(scalar, bounds, isPlain);
  if (typeof scalar === "number") return scalar - scalar === 0 ? NUMBER_BYTES : NO_SIZE;
  return typeof scalar === "boolean" || scalar === null || scalar === undefined ? 5 : NO_SIZE;
}

function sizeOfText(text: string, bounds: Bounds, isPlain: boolean): number {
  const { length } = text;
  const isShort = 3 * length <= bounds[2] || (length <= bounds[2] && bytesIn(text) <= bounds[2]);
  return isShort && (isPlain || text.isWellFormed()) ? UNIT_BYTES * length + 2 : NO_SIZE;
}
