const response = await fetch(new URL("./flowexpr.wasm", import.meta.url));
if (!response.ok) throw new Error(`flowexpr cannot load ${response.url}: the status is ${response.status}`);

// Compiling from the stream would need the server to know the media type of WebAssembly.
export const module = await WebAssembly.compile(await response.arrayBuffer());
