// The module is part of the script even here, because a bundler would leave a file behind.

import { inflateRawSync } from "node:zlib";

import deflated from "./deflated.js";

export function loadModule(): WebAssembly.Module {
  return new WebAssembly.Module(inflateRawSync(Buffer.from(deflated, "base64"), { chunkSize: 1 << 20 }));
}
