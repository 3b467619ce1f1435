// This file checks the option `functions`, and turns it into callbacks and signatures for the module.

import { Frame } from "./frame.js";
import { checkedHook, isRecord, misuse, only } from "./options.js";
import type { Filter, Functions, ReadOptions } from "./types.js";

/** The frame that holds the callbacks, and their signatures in the same order. */
export function declare(
  functions: Functions | undefined,
  hook?: ReadOptions["default"],
): [Frame, unknown[] | undefined] {
  if (functions === undefined) return [new Frame([], checkedHook(hook)), undefined];
  if (!isRecord(functions)) throw misuse("`functions` must be an object with a property for each filter");
  const filters = Object.entries(functions).map(([name, given]) => [name, filterOf(name, given)] as const);
  return [
    new Frame(
      filters.map(([, { call }]) => call),
      checkedHook(hook),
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
