// These functions tell the module what a value is. Each gives the value's kind and leaves the rest in the slot.

import { isDetached } from "./bytes.js";
import { hasMapTag, isPlainObject, tagOf } from "./classes.js";
import { exactForm } from "./dates.js";
import { current } from "./frame.js";
import { hold, Memo } from "./handles.js";
import { hasToJson, isWhollyReadable, jsonForm, Unread } from "./members.js";
import { putHandle, putNumber, putShortText } from "./memory.js";
import { Kind } from "./protocol.js";
import { Thrown } from "./recall.js";
import { textHandle } from "./texts.js";

/** No float is this large. Writing out the digits of a much larger `BigInt` would take seconds. */
const BEYOND_FLOATS = 2n ** 1024n;

const replacements = new Memo<unknown, { value: unknown }>();

/** Answers with `value`, which was found under `key` in `owner`. */
export function answer(value: unknown, owner?: unknown, key?: unknown): Kind {
  if (typeof value === "number") return answerNumber(value);
  if (typeof value === "string") return answerText(value, owner, key);
  if (typeof value === "object" && value !== null && isPlainObject(value)) return held(value, 0, Kind.Map);
  return answerOtherwise(value);
}

function answerNumber(number: number): Kind {
  if ((number | 0) === number) {
    putHandle(0, number);
    return Kind.SmallInt;
  }
  putNumber(number);
  return Number.isFinite(number) ? Kind.Number : answerOtherwise(number);
}

function answerText(text: string, owner: unknown, key: unknown): Kind {
  if (putShortText(text)) return Kind.ShortText;
  putHandle(textHandle(text, owner, key), text.length);
  return Kind.Text;
}

function answerOtherwise(value: unknown): Kind {
  const kind = answerAsItIs(value);
  if (current.hook === undefined) return kind;
  if (kind !== Kind.Unusable && kind !== Kind.Map) return kind;
  // The user's code may call the module again, which overwrites the slot, so the answer is given anew.
  const instead = kind === Kind.Map && isWhollyReadable(value as object) ? value : replacement(value, current.hook);
  if (instead instanceof Thrown) return unread(instead);
  const isScalar = typeof instead === "string" || Number.isFinite(instead);
  return isScalar ? answer(instead, value) : answerAsItIs(instead);
}

/** What the option `default` gives for `value`. It is asked once in a call. */
function replacement(value: unknown, hook: (value: unknown) => unknown): unknown {
  const known = replacements.get(value);
  if (known !== undefined) return known.value;
  let given: unknown;
  try {
    given = hook(value);
  } catch (cause) {
    given = new Thrown(cause, "a value for which `default` threw an exception");
  }
  return replacements.set(value, { value: given === undefined ? value : given }).value;
}

/** Answers with anything but a string or a finite number. */
function answerAsItIs(value: unknown): Kind {
  if (value === undefined) return Kind.Absent;
  if (value === null) return Kind.Null;
  if (typeof value === "boolean") return value ? Kind.True : Kind.False;
  if (typeof value === "bigint") return answerBigInt(value);
  if (typeof value !== "object") return unusable(value);
  if (Array.isArray(value)) return answerArray(hasToJson(value) ? jsonForm(value) : value);
  if (hasMapTag(value)) return held(value, 0, Kind.Map);
  return tagOf(value) === "Date" ? answerDate(value as Date) : unusable(value);
}

function answerArray(array: unknown): Kind {
  if (!Array.isArray(array)) return unusable(new Unread("an array whose `toJSON` gives no array"));
  // A proxy may give anything as its length.
  const { length } = array;
  return length >>> 0 === length ? held(array, length, Kind.List) : unusable(array);
}

function answerBigInt(int: bigint): Kind {
  if (int >= BEYOND_FLOATS || int <= -BEYOND_FLOATS) return unusable(int);
  const digits = String(int);
  putHandle(textHandle(digits), digits.length);
  return Kind.BigInt;
}

function answerDate(date: Date): Kind {
  const millis = Date.prototype.getTime.call(date);
  if (Number.isNaN(millis)) return unusable(date);
  const exact = exactForm(date);
  if (exact !== undefined && putShortText(exact)) return Kind.Timestamp;
  putNumber(millis);
  return Kind.Date;
}

export function unusable(value: unknown): Kind {
  return held(value, 0, Kind.Unusable);
}

export function unread(reason: Thrown | Unread): Kind {
  return held(reason, 0, Kind.Unread);
}

function held(value: unknown, length: number, kind: Kind): Kind {
  putHandle(hold(value), length);
  return kind;
}

/** What an unusable value is, without its content. */
export function describe(value: unknown): string {
  if (value instanceof Thrown || value instanceof Unread) return value.description;
  if (typeof value === "number") return String(value);
  if (typeof value === "bigint") return "a BigInt that is beyond every number";
  if (typeof value !== "object" || value === null) return `a ${typeof value}`;
  const tag = tagOf(value);
  if (tag === "Date") return "an invalid Date";
  if (tag === "Array") return "an array without a valid length";
  if (["String", "Number", "Boolean", "BigInt", "Symbol"].includes(tag)) return `a boxed ${tag}`;
  if (tag === "Uint8Array" && isDetached(value)) return "a Uint8Array whose buffer is gone";
  return `${/^[AEIO]/.test(tag) ? "an" : "a"} ${tag}`;
}
