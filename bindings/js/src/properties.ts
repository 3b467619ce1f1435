// These functions read own enumerable properties, and nothing else, quickly and without generated code.
//
// `propertyIsEnumerable` and a computed read cost about 30 ns together. `for … in` finds a property of a small object in
// a quarter of that, but lists all the keys of a large one first. So a key is scanned for once it has been used a few
// times, and only until it meets a large object.

import { read, recalled } from "./recall.js";

export type Properties = Record<string, unknown>;

const WARM_UP = 8;
export const LARGE = 32;
/** Each key may meet a large object once. After this many have, no more keys of the program begin to scan. */
export const MEETINGS = 4;

export function property(object: object, name: string): unknown {
  return Object.prototype.propertyIsEnumerable.call(object, name) ? read(object, name) : undefined;
}

/** One literal key of a program. */
export class Key {
  /** The uses until it scans; negative if it never will. */
  wait = WARM_UP;

  constructor(public name: string) {}
}

/** The literal keys of a program, by id. */
export class Keys {
  readonly list: (Key | undefined)[] = [];
  meetings = 0;
}

function warmUp(key: Key, keys: Keys): void {
  key.wait = keys.meetings < MEETINGS ? key.wait - 1 : -1;
  // A string that comes from an object's keys is compared by address.
  if (key.wait === 0) [key.name] = Object.keys({ __proto__: null, [key.name]: 0 });
}

export function propertyBy(object: object, key: Key, keys: Keys): unknown {
  const { name } = key;
  if (key.wait !== 0 || recalled.content !== undefined) {
    if (key.wait > 0) warmUp(key, keys);
    return property(object, name);
  }
  let found: unknown;
  let count = 0;
  for (const each in object) {
    if (each === name && Object.prototype.hasOwnProperty.call(object, each)) found = (object as Properties)[each];
    count++;
  }
  if (count > LARGE) {
    key.wait = -1;
    keys.meetings++;
  }
  return found;
}

/** Those of `names` whose value is not `undefined`. */
export function present(object: object, names: string[]): string[] {
  return names.filter((name) => {
    try {
      return read(object, name) !== undefined;
    } catch {
      return true;
    }
  });
}
