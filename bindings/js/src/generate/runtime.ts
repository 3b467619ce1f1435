// Generated code calls these functions. One that may meet what no promise covers then gives `undefined`.

import { hasMapTag, isPlainObject } from "../classes.js";

export function isEnumerable(object: object, name: string): boolean {
  return Object.prototype.propertyIsEnumerable.call(object, name);
}

export function isMap(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return isPlainObject(value) || (!Array.isArray(value) && hasMapTag(value));
}

/** Whether a map has `name` as an own enumerable property, unless it has it in some other way. */
export function presence(object: object, name: string): boolean | undefined {
  if (!isMap(object)) return undefined;
  return isEnumerable(object, name) || (name in object ? undefined : false);
}

/** Whether the option `default` is not asked about `value`. */
export function isUsual(value: unknown): boolean {
  if (typeof value !== "object")
    return ["string", "boolean", "undefined"].includes(typeof value) || Number.isFinite(value);
  return value === null || isPlainObject(value) || (Array.isArray(value) && !("toJSON" in value));
}

/** The position that `at` stands for in a slice of `length` elements. */
export function position(at: number, length: number): number {
  return at < 0 ? Math.max(at + length, 0) : Math.min(at, length);
}

/** The code units of these strings are not in the order of their code points, or they may be ordered as times. */
const UNORDERED = /^\d{4}-\d\d-\d\d[Tt ]\d\d:|[\ud800-\uffff]/;

type Keys = (number | string)[];

function haveOrder(keys: Keys): boolean {
  return keys.every((key) => typeof key === typeof keys[0] && !(typeof key === "string" && UNORDERED.test(key)));
}

/** Orders `elements` by their `keys`, upwards if `sign` is 1 and downwards if it is -1. */
export function sorted(elements: unknown[], keys: Keys, sign: number): unknown[] | undefined {
  if (!haveOrder(keys)) return undefined;
  const positions = keys.map((_, at) => at);
  positions.sort((one, other) => (keys[one] < keys[other] ? -sign : keys[one] > keys[other] ? sign : 0));
  return positions.map((at) => elements[at]);
}

/** The first element of what `sorted` gives. */
export function extreme(elements: unknown[], keys: Keys, sign: number): unknown {
  if (!haveOrder(keys)) return undefined;
  let best = 0;
  for (let at = 1; at < keys.length; at++) if (sign > 0 ? keys[at] < keys[best] : keys[at] > keys[best]) best = at;
  return elements[best];
}

export function unique(keys: Keys): Keys {
  return keys.length > 16 ? [...new Set(keys)] : keys.filter((key, at) => keys.indexOf(key) === at);
}

/** Whether `text` has `part` at `start`, in any case. Only the case of ASCII is known here. */
export function hasInAnyCase(text: string, part: string, start: number): boolean | undefined {
  if (start < 0 || part.length > text.length) return false;
  for (let at = 0; at < part.length; at++) {
    const [one, other] = [text.charCodeAt(start + at), part.charCodeAt(at)];
    if (one === other) continue;
    if (one > 127 && other > 127) return undefined;
    if ((one ^ other) !== 32 || ((one | 32) - 97) >>> 0 > 25) return false;
  }
  return true;
}

/** The number that a scalar counts as beside one of another type. */
function coerced(value: unknown): number | undefined {
  if (typeof value !== "string" || value === "") return Number(value);
  return /^[a-hj-zA-HJ-Z]/.test(value) ? NaN : undefined;
}

export function areLooselyEqual(one: unknown, other: unknown): boolean | undefined {
  if (one === other) return true;
  if (typeof one === "string" && typeof other === "string")
    return one.length === other.length && hasInAnyCase(one, other, 0);
  const [left, right] = [coerced(one), coerced(other)];
  return left === undefined || right === undefined ? undefined : left === right;
}

/** The fuel for finding that an object has `name` in no other case either. */
export function searchPrice(object: object, name: string): number | undefined {
  if (Object.getPrototypeOf(object) !== Object.prototype) return undefined;
  let count = 64;
  for (const key in object) {
    if (areLooselyEqual(key, name) !== false || !key.isWellFormed()) return undefined;
    count++;
  }
  return count * (1 + 3 * name.length);
}
