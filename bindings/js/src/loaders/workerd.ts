// workerd compiles nothing at run time. It gives an imported `.wasm` file as a module.

import module from "./flowexpr.wasm";

export function loadModule(): WebAssembly.Module {
  return module;
}
