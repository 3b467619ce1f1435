// `evaluate` compiles and runs in one call, and caches the programs of recent sources.

import { command, release } from "./calls.js";
import { contextArguments, type Input } from "./context.js";
import { FlowexprError } from "./errors.js";
import { COMPILE_OPTIONS, only } from "./options.js";
import { Program, recipeOf, cachedIdOf } from "./program.js";
import type { CompileOptions, RunOptions } from "./types.js";

const OPTIONS = [...COMPILE_OPTIONS, "fuel"] as const;
/** A program that has other options than these is not cached. */
const CACHED_OPTIONS = ["dialect", "mode", "plainData", "generateCode"] as const;
const CACHED = 1024;
const CACHED_BYTES = 64 << 20;
const LONGEST_CACHED = 4096;

/** The key is the source. The rare source that is used with two sets of options keeps only its latest. */
const cache = new Map<string, { options: CompileOptions; program: Program; bytes: number }>();
let cachedBytes = 0;

/**
 * Compiles `source` and gives its result.
 * The latest 1,024 short strings stay compiled, in at most 64 MiB, unless they have options that are objects or functions.
 */
export function evaluate(source: unknown, context?: Input, options?: CompileOptions & RunOptions): unknown {
  if (options === undefined) return programFor(source, context, {}).eval(context);
  const { fuel, ...settings } = only(options, OPTIONS);
  return programFor(source, context, settings).eval(context, fuel === undefined ? undefined : { fuel });
}

function programFor(source: unknown, context: Input | undefined, options: CompileOptions): Program {
  const isCached =
    typeof source === "string" &&
    source.length <= LONGEST_CACHED &&
    Object.keys(options).every((name) => (CACHED_OPTIONS as readonly string[]).includes(name));
  if (!isCached) return compileFor(source, context, options);
  const known = cache.get(source);
  if (known && CACHED_OPTIONS.every((name) => known.options[name] === options[name])) return known.program;
  const program = compileFor(source, context, options);
  const { bytes } = cachedIdOf(program);
  if (bytes > CACHED_BYTES) return program;
  forget(source);
  while (cache.size === CACHED || cachedBytes + bytes > CACHED_BYTES) forget(cache.keys().next().value as string);
  cache.set(source, { options, program, bytes });
  cachedBytes += bytes;
  return program;
}

function forget(source: string): void {
  const known = cache.get(source);
  if (known === undefined) return;
  cache.delete(source);
  cachedBytes -= known.bytes;
  cachedIdOf(known.program).evict();
}

function compileFor(source: unknown, context: Input | undefined, options: CompileOptions): Program {
  try {
    return new Program(source, options);
  } catch (error) {
    if (!(error instanceof FlowexprError)) throw error;
    // Where a dialect counts a root that the context lacks as a fault of the source, that may be the first.
    release(command("compile", ...recipeOf(source, options)[1], ...contextArguments(context)) as number);
    throw error;
  }
}
