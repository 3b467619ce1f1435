// Fetching the module would need a top-level `await` and a file beside the script, and bundlers agree on neither.
// It is compressed first, because a server compresses plain base64 badly. A browser's own decoders are asynchronous.
// One for LZMA is smaller than one for deflate, and saves a fifth of the download.

import { decompress } from "./lzma.js";
import { compressed, size } from "./packed.js";

export function loadModule(): WebAssembly.Module {
  return new WebAssembly.Module(decompress(atob(compressed), size));
}
