// Helpers for the tests of generated code. They watch `Function`, to tell what that code has answered.

import assert from "node:assert/strict";
import { inspect } from "node:util";

import { compile, FlowexprError } from "flowexpr";

/** The sources that were made into functions, and how often those were called and have answered. */
export const seen = { sources: [], calls: 0, answers: 0 };

/** Does `work`, and has the functions that are generated meanwhile report to `seen`. */
export function watching(work) {
  const original = globalThis.Function;
  // Bun drops the `new` before `Function`.
  globalThis.Function = function (...parts) {
    const make = original(...parts);
    seen.sources.push(parts.at(-1));
    return (imports, giveUp) => {
      let hasGivenUp;
      const generated = make(imports, (...given) => {
        try {
          return giveUp(...given);
        } finally {
          hasGivenUp = true;
        }
      });
      return (context, options) => {
        hasGivenUp = false;
        seen.calls++;
        const result = generated(context, options);
        if (!hasGivenUp) seen.answers++;
        return result;
      };
    };
  };
  globalThis.Function.prototype = original.prototype;
  try {
    return work();
  } finally {
    globalThis.Function = original;
  }
}

export function outcomeOf(work) {
  try {
    return { value: work() };
  } catch (error) {
    assert(error instanceof FlowexprError, error);
    return { error: JSON.parse(JSON.stringify(error)) };
  }
}

function withoutSigns(value) {
  if (typeof value !== "object" || value === null) return value === 0 ? 0 : value;
  if (Array.isArray(value)) return value.map(withoutSigns);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, withoutSigns(part)]));
}

/** The lists and maps in `value`, each as often as it stands there. Those in `skipped` are left out. */
function containersIn(value, skipped = new Set()) {
  if (typeof value !== "object" || value === null || skipped.has(value)) return [];
  return [value, ...Object.values(value).flatMap((part) => containersIn(part, skipped))];
}

/** Whether a list or a map that is not the host's stands in several places of `result`. */
function sharesParts(result, context) {
  const all = containersIn(result);
  if (new Set(all).size === all.length) return false;
  const built = containersIn(result, new Set(containersIn(context)));
  return new Set(built).size < built.length;
}

/** Whether generated code gave the result of `work`. */
export function isAnswered(work) {
  const before = seen.answers;
  watching(() => outcomeOf(work));
  return seen.answers > before;
}

/**
 * Holds generated code to the module's values and errors, and to giving up wherever the module's fuel runs out.
 * Gives the number of contexts for which it answered. With `isJson`, the contexts may also be declared plain.
 */
export function compareHot(source, options, contexts, { fuel, isJson = false } = {}) {
  const cold = outcomeOf(() => compile(source, { ...options, generateCode: "never" })).value;
  let answered = 0;
  for (const plainData of cold === undefined ? [] : isJson ? [false, true] : [false]) {
    const hot = compile(source, { ...options, plainData, generateCode: "always" });
    for (const context of contexts) {
      const check = (way) => {
        const [got, wanted] = [hot, cold].map((program) => watching(() => outcomeOf(() => way(program))));
        try {
          // Data that is declared plain is handed on with its negative zeros.
          assert.deepEqual(...[got, wanted].map((outcome) => (plainData ? withoutSigns(outcome) : outcome)));
          assert(!sharesParts(got.value, context));
        } catch (cause) {
          const told = inspect({ source, options, plainData, way: String(way), got, wanted, context }, { depth: 9 });
          throw new Error(told, { cause });
        }
      };
      const before = seen.answers;
      check((program) => program.eval(context, { fuel }));
      if (seen.answers > before) {
        if (!plainData) answered++;
        const burned = cold.run(context, { fuel }).fuel;
        if (burned > 0) check((program) => program.eval(context, { fuel: burned - 1 }));
      }
      check((program) => program.test(context));
      check((program) => program.evalJson(context, { fuel }));
    }
  }
  return answered;
}
