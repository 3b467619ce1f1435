import { readFileSync } from "node:fs";

export const module = new WebAssembly.Module(readFileSync(new URL("./flowexpr.wasm", import.meta.url)));
