// The module is part of the script even here, because a bundler would leave a file behind.

import { inflateRawSync } from "node:zlib";

import compressed from "./deflate.cjs";

export function loadModule(): WebAssembly.Module {
  return new WebAssembly.Module(inflateRawSync(Buffer.from(compressed, "base64"), { chunkSize: 1 << 20 }));
}
