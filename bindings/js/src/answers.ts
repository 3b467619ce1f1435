// Telling the module what a value is.

import { exactForm } from "./dates.js";
import { hold, recall, remember } from "./handles.js";
import { putHandle, putNumber, putShortText } from "./memory.js";
import { Kind } from "./protocol.js";

/** What a getter or a proxy threw. Like any unusable value, it is an error only to use it. */
export class Thrown {
  constructor(readonly cause: unknown) {}
}

export function answer(value: unknown): Kind {
  if (typeof value === "number") return answerNumber(value);
  if (typeof value === "string") return putShortText(value) ? Kind.ShortText : longText(value, Kind.Text);
  if (typeof value === "object" && value !== null && isPlainObject(value)) return held(value, 0, Kind.Map);
  return answerOtherwise(value);
}

function answerNumber(number: number): Kind {
  if ((number | 0) === number) {
    putHandle(0, number);
    return Kind.SmallInt;
  }
  putNumber(number);
  return Number.isFinite(number) ? Kind.Number : unusable(number);
}

/** The quick test for a map. `tagOf` finds the others. */
export function isPlainObject(object: object): boolean {
  return object.constructor === Object;
}

/** `Object` for what has no built-in type, such as an instance of a class or an object from another realm. */
export function tagOf(object: object): string {
  return Object.prototype.toString.call(object).slice("[object ".length, -1);
}

function answerOtherwise(value: unknown): Kind {
  if (value === undefined) return Kind.Absent;
  if (value === null) return Kind.Null;
  if (typeof value === "boolean") return value ? Kind.True : Kind.False;
  if (typeof value === "bigint") return longText(String(value), Kind.BigInt);
  if (Array.isArray(value)) return held(value, value.length, Kind.List);
  const tag = typeof value === "object" ? tagOf(value) : "";
  if (tag === "Object" || tag === "Error") return held(value, 0, Kind.Map);
  if (tag !== "Date" || Number.isNaN((value as Date).getTime())) return unusable(value);
  const exact = exactForm(value as Date);
  if (exact !== undefined && putShortText(exact)) return Kind.Timestamp;
  putNumber((value as Date).getTime());
  return Kind.Date;
}

export function unusable(value: unknown): Kind {
  return held(value, 0, Kind.Unusable);
}

function held(value: unknown, length: number, kind: Kind): Kind {
  putHandle(hold(value), length);
  return kind;
}

function longText(text: string, kind: Kind): Kind {
  let handle = recall(text);
  if (handle === undefined) remember(text, (handle = hold(text)));
  putHandle(handle, text.length);
  return kind;
}

/** What an unusable value is, without its content. */
export function describe(value: unknown): string {
  if (value instanceof Thrown) return "a property that threw an exception";
  if (typeof value === "number") return String(value);
  if (typeof value !== "object" || value === null) return `a ${typeof value}`;
  const tag = tagOf(value);
  return tag === "Date" ? "an invalid Date" : `${/^[AEIO]/.test(tag) ? "an" : "a"} ${tag}`;
}
