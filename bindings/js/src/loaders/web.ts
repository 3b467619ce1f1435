// Fetching the module would need a top-level `await` and a file beside the script, and bundlers agree on neither.
// It is deflated first because a server compresses plain base64 badly. Browsers can only inflate asynchronously.

import { inflateSync } from "fflate";

import deflated from "./deflated.js";

export function loadModule(): WebAssembly.Module {
  const text = atob(deflated);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new WebAssembly.Module(inflateSync(bytes) as Uint8Array<ArrayBuffer>);
}
