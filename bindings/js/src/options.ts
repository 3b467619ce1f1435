// Refusing options that do not exist. Passing over a misspelt `secrets` or `fuel` would fail without a sign.

import { isPlainObject, tagOf } from "./answers.js";
import { FlowexprError } from "./errors.js";

export const COMPILE_OPTIONS = ["dialect", "mode", "types", "returns", "functions", "limits"] as const;
export const CHECK_OPTIONS = ["dialect", "host"] as const;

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
