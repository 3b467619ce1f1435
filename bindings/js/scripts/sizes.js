// Weighs the entry points that have been built. Run as a program, it prints a line of JSON for each.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

/** Each entry point, and the kilobytes that it may add to a gzipped bundle. */
export const ENTRIES = [
  { name: "flowexpr", limit: 1500 },
  { name: "flowexpr/lite", limit: 600 },
  { name: "flowexpr/flow", limit: 300 },
  { name: "flowexpr/lwir", limit: 150 },
  { name: "flowexpr/algal", limit: 150 },
];

const gzipped = (bytes) => gzipSync(bytes, { level: 9 }).length / 1000;

async function bundleOf(name) {
  const stdin = { contents: `export * from "${name}"`, resolveDir: fileURLToPath(new URL("..", import.meta.url)) };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: "esm", write: false });
  return outputFiles[0].contents;
}

/** The gzipped kilobytes of all of an entry point in a bundle for the web, and of its bare form with its `.wasm` file. */
export async function weigh(name) {
  const wasm = readFileSync(new URL(import.meta.resolve(`flowexpr/${name.split("/").pop()}.wasm`)));
  return { bundled: gzipped(await bundleOf(name)), bare: gzipped(await bundleOf(`${name}/bare`)) + gzipped(wasm) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const entry of ENTRIES) console.log(JSON.stringify({ ...entry, ...(await weigh(entry.name)) }));
}
