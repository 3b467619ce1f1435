// A state as the fragment of a link, which browsers never send to a server: JSON, deflated, in base64url.

import { asState, type State } from "./state.js";

/** A short link can unpack to gigabytes. */
const MOST_BYTES = 1 << 20;

export async function toFragment({ dialect, mode, source, data }: State): Promise<string | undefined> {
  const json = new Blob([JSON.stringify({ dialect, mode, source, data })]);
  if (json.size > MOST_BYTES) return undefined;
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Gives nothing for a fragment that is cut short, too large or not ours. */
export async function fromFragment(fragment: string): Promise<State | undefined> {
  try {
    const packed = Uint8Array.from(atob(fragment.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const json = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return asState(JSON.parse(await boundedText(json)));
  } catch {
    return undefined;
  }
}

async function boundedText(stream: ReadableStream<Uint8Array>): Promise<string> {
  const [reader, decoder] = [stream.getReader(), new TextDecoder()];
  for (let text = "", bytes = 0; ;) {
    const { done, value } = await reader.read();
    if (done) return text;
    bytes += value.length;
    if (bytes > MOST_BYTES) throw new RangeError("the link is too large");
    text += decoder.decode(value, { stream: true });
  }
}
