// The module calls these functions to read data. None of them throws, since an exception must not pass through Rust.

import { answer, describe, unread, unusable } from "./answers.js";
import { type Bounds, isWithin } from "./bounds.js";
import { byteLengthOf, copyBytes } from "./bytes.js";
import { hasMapTag, isPlainObject } from "./classes.js";
import { blame, current } from "./frame.js";
import { hold, Memo, values } from "./handles.js";
import { hasToJson, identityOf, isMap, jsonForm, otherMember, unlistedMembers, Unread } from "./members.js";
import { keyAt, putHandle, wordsAt, writeText } from "./memory.js";
import { plainJson } from "./plain.js";
import { type Properties, Key, present, property, propertyBy } from "./properties.js";
import { Kind } from "./protocol.js";
import { read, recalled, Thrown } from "./recall.js";

/** The keys of a larger object are listed once for a call. */
const FEW_KEYS = 16;

/** One listed object in this many is watched, to notice a program that lists the same objects again and again. */
const SAMPLING = 251;
/** Once a watched object has been listed this often, every listing of the call is kept. */
const OFTEN = 8;

/** `copyText` gives this for a string with a lone surrogate. */
const ILL_FORMED = -2;

const THREW_WHEN_LISTED = "an object that threw an exception when it was listed";

const listings = new Memo<object, number>();
const watched = new Memo<object, number>();
const keepsAll = new Memo<null, true>();
const unlistedByObject = new Memo<object, number>();
let untilSample = SAMPLING;

/** Counts the values that the module has asked for, and wraps around. */
export let valuesRead = 0;

/** Whether the call lists the same small objects again and again. A sample tells, since to note each one is slow. */
function isRelisting(object: object): boolean {
  if (keepsAll.get(null)) return true;
  const times = watched.get(object);
  if (times !== undefined) return watched.set(object, times + 1) === OFTEN && keepsAll.set(null, true);
  if (--untilSample === 0) {
    untilSample = SAMPLING;
    watched.set(object, 1);
  }
  return false;
}

function guarded(ask: () => Kind): Kind {
  try {
    return ask();
  } catch (cause) {
    return unusable(new Thrown(cause));
  }
}

/** Of the objects that are no maps, only arrays and views have enumerable properties by themselves. */
function mayBeMap(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

function answerOtherMember(object: object, name: string): Kind {
  const value = otherMember(object, name);
  if (value === undefined) return Kind.Absent;
  return value instanceof Unread ? unread(value) : answer(value, object, name);
}

function member(map: number, key: number, length: number): Kind {
  const object = values[map] as object;
  const name = keyAt(key, length);
  try {
    const value = property(object, name);
    return value === undefined ? answerOtherMember(object, name) : answer(value, object, name);
  } catch (cause) {
    return unread(new Thrown(cause));
  }
}

/** Follows `count` of the program's keys. The answer has the kind in its low byte, and above it the keys taken. */
function walk(map: number, first: number, count: number): number {
  const { keys, hook } = current;
  let value = values[map];
  let owner: unknown;
  let taken = 0;
  valuesRead = (valuesRead + count) | 0;
  try {
    do {
      const key = keys.list[first + taken++];
      if (key === undefined) return Kind.Unnamed;
      const inner = propertyBy(value as object, key, keys);
      if (inner === undefined) {
        if (taken === 1) return answerOtherMember(value as object, key.name) | (1 << 8);
        // The module says what is missing from where, so it gets the last value that is there.
        taken--;
        break;
      }
      owner = value;
      value = inner;
    } while (taken < count && mayBeMap(value) && (hook === undefined || isPlainObject(value as object)));
    return answer(value, owner, keys.list[first + taken - 1]) | (taken << 8);
  } catch (cause) {
    return unread(new Thrown(cause)) | (taken << 8);
  }
}

function element(list: number, index: number): Kind {
  valuesRead = (valuesRead + 1) | 0;
  try {
    const array = values[list] as unknown[];
    return answer(recalled.content === undefined ? array[index >>> 0] : read(array, index >>> 0), values[list], index);
  } catch (cause) {
    return unusable(new Thrown(cause));
  }
}

function memberAt(keys: number, index: number): Kind {
  const source = values[keys + 1] as Properties;
  const name = (values[keys] as string[])[index];
  try {
    return answer(read(source, name), source, name);
  } catch (cause) {
    return unusable(new Thrown(cause));
  }
}

/** Holds the names that `object` lists, and under the next handle the object that has their values. */
function list(object: object): number | undefined {
  const isConverted = hasToJson(object);
  const source = isConverted ? jsonForm(object) : object;
  if (isConverted && !isMap(source)) return undefined;
  const all = Object.keys(source as object);
  if (all.length === 0 && !hasMapTag(object)) return undefined;
  let names = present(source as object, all);
  // A form that spreads its object takes the methods along, and JSON has none.
  if (isConverted) names = names.filter((name) => typeof (source as Properties)[name] !== "function");
  const handle = hold(names);
  hold(source);
  return all.length > FEW_KEYS || isRelisting(object) ? listings.set(object, handle) : handle;
}

function keys(map: number): Kind {
  const object = values[map] as object;
  try {
    const known = listings.get(object);
    const handle = known ?? list(object);
    if (handle === undefined) {
      return unusable(hasToJson(object) ? new Unread("an object whose `toJSON` gives no object") : object);
    }
    putHandle(handle, (values[handle] as string[]).length);
    return known === undefined ? Kind.List : Kind.ListAgain;
  } catch (cause) {
    return unusable(new Thrown(cause, THREW_WHEN_LISTED));
  }
}

function unlisted(map: number): Kind {
  const object = values[map] as object;
  try {
    let handle = unlistedByObject.get(object);
    if (handle === undefined) {
      const members = unlistedMembers(object);
      if (members === undefined) return Kind.Absent;
      handle = unlistedByObject.set(object, hold(members));
    }
    putHandle(handle, (values[handle] as unknown[]).length);
    return Kind.List;
  } catch (cause) {
    return unusable(new Thrown(cause, THREW_WHEN_LISTED));
  }
}

function unlistedValue(members: number, index: number): Kind {
  const value = (values[members] as unknown[])[index];
  return guarded(() => (value instanceof Unread ? unread(value) : answer(value, values[members], index)));
}

/** The text is not shared with others, since the module reads it only once. */
function json(container: number): Kind {
  const text = plainJson(values[container]);
  if (text === undefined) return Kind.Absent;
  valuesRead = (valuesRead + (text.length >> 4)) | 0;
  putHandle(hold(text), text.length);
  return Kind.Text;
}

export const reading = {
  walk,
  element,
  keys,
  member,
  memberAt,
  unlisted,
  unlistedValue,
  json,
  isWithin(map: number, bounds: number): boolean {
    try {
      return isWithin(values[map], wordsAt(bounds, 7) as Bounds, current.isPlain);
    } catch {
      return false;
    }
  },
  identity: (map: number) => identityOf(values[map] as object),
  read: (handle: number) => guarded(() => answer(values[handle])),
  nameKey(id: number, name: number, length: number): void {
    current.keys.list[id] ??= new Key(keyAt(name, length));
  },
  keyName: (id: number) => answer(current.keys.list[id]?.name),
  describe(handle: number): Kind {
    const value = values[handle];
    return guarded(() => {
      if (value instanceof Thrown) blame(value.cause);
      return answer(describe(value));
    });
  },
  same: (one: number, other: number) => values[one] === values[other],
  byteLength: (handle: number) => byteLengthOf(values[handle]),
  copyBytes: (handle: number, to: number, length: number) => copyBytes(values[handle] as Uint8Array, to, length),
  copyText(handle: number, to: number, room: number): number {
    const text = values[handle] as string;
    // Only the first attempt has a byte for each code unit, so the text is looked through once.
    return room === text.length && !text.isWellFormed() ? ILL_FORMED : writeText(text, to, room);
  },
};
