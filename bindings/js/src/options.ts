// Options that do not exist are refused. Passing over a misspelt `secrets` or `fuel` would fail without a sign.

import { isPlainObject, tagOf } from "./classes.js";
import { FlowexprError } from "./errors.js";
import { Frame, NO_FRAME } from "./frame.js";
import type { ReadOptions } from "./types.js";

export const COMPILE_OPTIONS = [
  "dialect",
  "mode",
  "types",
  "returns",
  "functions",
  "limits",
  "default",
  "plainData",
  "generateCode",
] as const;
export const CHECK_OPTIONS = ["dialect", "host", "files", "limits"] as const;

export function misuse(message: string): FlowexprError {
  return new FlowexprError({ kind: "argument", phase: "check", message });
}

/** Whether `value` holds its entries as properties, which a `Map` or an array does not. */
export function isRecord(value: unknown): value is object {
  return typeof value === "object" && value !== null && (isPlainObject(value) || tagOf(value) === "Object");
}

/** `options`, if it is an object with no other keys than `names`. */
export function only<T extends object>(options: T, names: readonly (keyof T & string)[]): T {
  if (!isRecord(options)) throw misuse("the options must be an object");
  for (const name in options) {
    if (names.includes(name) || !Object.hasOwn(options, name)) continue;
    throw misuse(`there is no option \`${name}\`; the options are ${names.map((it) => `\`${it}\``).join(", ")}`);
  }
  return options;
}

/** The option `default`, if it is a function or left out. */
export function checkedHook(hook: ReadOptions["default"]): ReadOptions["default"] {
  if (hook === undefined || typeof hook === "function") return hook;
  throw misuse("`default` must be a function");
}

/** The frame for calls that only read data. */
export function readingFrame(options: ReadOptions): Frame {
  const hook = checkedHook(only(options, ["default"]).default);
  return hook === undefined ? NO_FRAME : new Frame([], hook);
}
