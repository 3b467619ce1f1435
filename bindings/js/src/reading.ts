// What the module calls to read data. None of these throws, since an exception must not pass through Rust.

import { answer, describe, tagOf, Thrown, unusable } from "./answers.js";
import { blame, current } from "./frame.js";
import { hold, recall, remember, values } from "./handles.js";
import { bytesAt, keyAt, putHandle, writeText } from "./memory.js";
import { Key, presentKeys, property, propertyBy } from "./properties.js";
import { Kind } from "./protocol.js";

/** The keys of a larger object are listed once for a call. */
const FEW_KEYS = 16;

function guarded(read: () => unknown): Kind {
  try {
    return answer(read());
  } catch (cause) {
    return unusable(new Thrown(cause));
  }
}

/** Of the objects that are no maps, only arrays and views have enumerable properties by themselves. */
function mayBeMap(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

function walk(map: number, first: number, count: number): number {
  const { keys } = current;
  let value = values[map];
  let taken = 0;
  try {
    do {
      const key = keys.list[first + taken++];
      if (key === undefined) return Kind.Unnamed;
      const inner = propertyBy(value as object, key, keys);
      if (inner === undefined) {
        // The module says what is missing from where, so it gets the last value that is there.
        if (--taken === 0) return Kind.Absent;
        break;
      }
      value = inner;
    } while (taken < count && mayBeMap(value));
    return answer(value) | (taken << 8);
  } catch (cause) {
    return unusable(new Thrown(cause)) | (taken << 8);
  }
}

function element(list: number, index: number): Kind {
  try {
    return answer((values[list] as unknown[])[index >>> 0]);
  } catch (cause) {
    return unusable(new Thrown(cause));
  }
}

function memberAt(map: number, keys: number, index: number): Kind {
  try {
    return answer((values[map] as Record<string, unknown>)[(values[keys] as string[])[index]]);
  } catch (cause) {
    return unusable(new Thrown(cause));
  }
}

function keys(map: number): Kind {
  const object = values[map] as object;
  let handle = recall(object);
  try {
    if (handle === undefined) {
      const names = presentKeys(object);
      handle = hold(names);
      if (names.length > FEW_KEYS) remember(object, handle);
    }
  } catch (cause) {
    blame(cause);
    putHandle(0, 0);
    return Kind.Unusable;
  }
  putHandle(handle, (values[handle] as string[]).length);
  return Kind.List;
}

export const reading = {
  walk,
  element,
  keys,
  memberAt,
  read: (handle: number) => guarded(() => values[handle]),
  member: (map: number, name: number, length: number) =>
    guarded(() => property(values[map] as object, keyAt(name, length))),
  nameKey(id: number, name: number, length: number): void {
    current.keys.list[id] ??= new Key(keyAt(name, length));
  },
  keyName: (id: number) => answer(current.keys.list[id]?.name),
  describe(handle: number): Kind {
    const value = values[handle];
    if (value instanceof Thrown) blame(value.cause);
    return guarded(() => describe(value));
  },
  same: (one: number, other: number) => values[one] === values[other],
  byteLength(handle: number): number {
    const value = values[handle];
    return ArrayBuffer.isView(value) && tagOf(value) === "Uint8Array" ? value.byteLength : -1;
  },
  copyBytes(handle: number, to: number): void {
    const bytes = values[handle] as Uint8Array;
    bytesAt(to, bytes.length).set(bytes);
  },
  copyText: (handle: number, to: number, room: number) => writeText(values[handle] as string, to, room),
};
