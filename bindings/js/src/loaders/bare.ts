// A loader gives the module where the host has handed in none. `scripts/bundle.js` puts one in the place of `#loader`.

export function loadModule(): WebAssembly.Module {
  throw new Error("a bare entry point has no module of its own, so call `useModule` first");
}
