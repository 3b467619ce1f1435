// This file checks the option `functions`, and turns it into callbacks and signatures for the module.

import { Frame } from "./frame.js";
import { checkedHook, isRecord, misuse, only } from "./options.js";
import type { CompileOptions, Filter, Functions, ReadOptions } from "./types.js";

/** Divides the options of `compile` into what stays in JavaScript, and the arguments with which the module compiles. */
export function divide(options: CompileOptions): [Frame, mode: unknown, settings: object, signatures: unknown] {
  const { mode = "expr", functions, default: hook, plainData = false, generateCode = "hot", ...settings } = options;
  if (typeof plainData !== "boolean") throw misuse("`plainData` must be true or false");
  if (!["hot", "always", "never"].includes(generateCode)) {
    throw misuse("`generateCode` must be `hot`, `always` or `never`");
  }
  const [frame, signatures] = declare(functions, hook, plainData);
  return [frame, mode, settings, signatures];
}

/** The frame that holds the callbacks, and their signatures in the same order. */
export function declare(
  functions: Functions | undefined,
  hook?: ReadOptions["default"],
  isPlain = false,
): [Frame, unknown[] | undefined] {
  if (functions === undefined) return [new Frame([], checkedHook(hook), isPlain), undefined];
  if (!isRecord(functions)) throw misuse("`functions` must be an object with a property for each filter");
  const filters = Object.entries(functions).map(([name, given]) => [name, filterOf(name, given)] as const);
  return [
    new Frame(
      filters.map(([, { call }]) => call),
      checkedHook(hook),
      isPlain,
    ),
    filters.map(([name, { input = "json", args = [], returns = "json", fuel = 10 }]) => [
      name,
      input,
      args,
      returns,
      fuel,
    ]),
  ];
}

function filterOf(name: string, given: Functions[string] | undefined): Filter {
  if (typeof given === "function") return { call: given, args: Array.from({ length: given.length - 1 }, () => "json") };
  if (typeof given?.call === "function") return only(given, ["call", "input", "args", "returns", "fuel"]);
  throw misuse(`the filter \`${name}\` must be a function, or an object with one as its \`call\``);
}
