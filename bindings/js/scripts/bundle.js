// Usage: node scripts/bundle.js ENTRY [WASM]
//
// Writes dist/ENTRY: the module, and the glue with each of its loaders. Without WASM it keeps the module that is there.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { deflateRawSync } from "node:zlib";

import { build } from "esbuild";
import * as lzma from "lzma1";

import { withProbe } from "./probe.js";

const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const [entry, compiled] = process.argv.slice(2);
const dist = (file) => here(`dist/${entry}/${file}`);
const { version } = JSON.parse(readFileSync(here("package.json"), "utf8"));
const stamp = `flowexpr/${entry === "full" ? "flowexpr" : entry}.wasm of version ${version}`;

if (compiled !== undefined) {
  const wasm = withProbe(readFileSync(compiled), stamp);
  mkdirSync(dist(""), { recursive: true });
  writeFileSync(dist("flowexpr.wasm"), wasm);
  const literal = (bytes) => JSON.stringify(Buffer.from(bytes).toString("base64"));
  writeFileSync(dist("deflate.cjs"), `module.exports = ${literal(deflateRawSync(wasm, { level: 9 }))};\n`);
  writeFileSync(
    dist("packed.js"),
    `export const size = ${wasm.length}, compressed = ${literal(lzma.compress(wasm, 8))};\n`,
  );
}

function bundle(file, loader, format, options = {}) {
  return build({
    entryPoints: [here(`src/entries/${entry}.ts`)],
    outfile: dist(file),
    bundle: true,
    format,
    platform: loader === "node" ? "node" : "browser",
    target: "es2022",
    conditions: [`loader-${loader}`],
    // Most of an algal run is the check of its context, so its own entry point saves the room of the generator.
    define: { STAMP: JSON.stringify(stamp), HAS_GENERATOR: String(entry !== "algal") },
    external: ["./deflate.cjs", "./packed.js", "./flowexpr.wasm"],
    // A page may load these as they are.
    minify: loader !== "node",
    logLevel: "warning",
    ...options,
  });
}

await Promise.all([
  bundle("node.js", "node", "esm"),
  // Jest's jsdom hides the globals for text.
  bundle("node.cjs", "node", "cjs", {
    banner: { js: '"use strict";\nconst { TextDecoder, TextEncoder } = require("node:util");' },
  }),
  bundle("web.js", "web", "esm"),
  bundle("workerd.js", "workerd", "esm"),
  bundle("bare.js", "bare", "esm"),
]);
