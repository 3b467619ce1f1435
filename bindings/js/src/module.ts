// The compiled module is the host's, or else the entry point's own, which is compiled when it is first needed.

import { loadModule } from "#loader";
import { FlowexprError } from "./errors.js";
import { misuse } from "./options.js";

/** The name of this entry point's `.wasm` file and the version. The module has the same in a custom section. */
declare const STAMP: string;

let module: WebAssembly.Module | undefined;

/** @internal */
export function compiledModule(): WebAssembly.Module {
  try {
    return (module ??= loadModule());
  } catch (cause) {
    const message = `the engine cannot start: ${(cause as Error).message}`;
    const isRefused = typeof WebAssembly === "object" && cause instanceof WebAssembly.CompileError;
    const help = isRefused
      ? ["allow `'wasm-unsafe-eval'` in the policy's `script-src`, or call `useModule` first"]
      : [];
    throw new FlowexprError({ kind: isRefused ? "forbidden" : "argument", phase: "run", message, help }, { cause });
  }
}

/** Has this entry point run on `given`, which is its `.wasm` file as you have compiled it. Call it before anything else. */
export function useModule(given: WebAssembly.Module): void {
  const stamp = stampOf(given);
  if (stamp !== STAMP) throw misuse(`this entry point needs the module ${STAMP}, but got ${stamp}`);
  module = given;
}

function stampOf(given: WebAssembly.Module): string {
  if (!(given instanceof WebAssembly.Module)) return "something that is no `WebAssembly.Module`";
  const [section] = WebAssembly.Module.customSections(given, "flowexpr");
  return section === undefined ? "a module that is not flowexpr's" : String.fromCharCode(...new Uint8Array(section));
}
