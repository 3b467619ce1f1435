// The packed tarball loads in each runtime, bundler and test runner, with that tool's default settings.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import * as vite from "vite";
import webpack from "webpack";

import { elsewhere, pageWith, project, run, visit, visitFolder, write } from "./project.js";

// The loop makes the program hot.
const ANSWER = `Array.from({ length: 5000 }, (_, n) => evaluate("user.name + ' ' + (n | string)", { user: { name: "Ada" }, n })).pop()`;
const EXPECTED = "Ada 4999";
const IMPORT = 'import { evaluate } from "flowexpr";';
const REQUIRE = 'const { evaluate } = require("flowexpr");';
const CHECK = `test("it evaluates", () => expect(${ANSWER}).toBe("${EXPECTED}"));`;

write({
  "main.mjs": `${IMPORT} console.log(${ANSWER});`,
  "main.cjs": `${REQUIRE} console.log(${ANSWER});`,
  "index.html": pageWith('<script type="module" src="main.mjs"></script>'),
});

for (const command of [["node"], ["bun"], ["deno", "run"]]) {
  for (const file of ["main.mjs", "main.cjs"]) {
    // Deno asks for a permission before any `require`.
    const flags = command[0] === "deno" && file === "main.cjs" ? ["--allow-read"] : [];
    test(`${command[0]} runs ${file}`, () => assert.equal(run(...command, ...flags, file), EXPECTED));
  }
}

test("a Node that cannot require an ES module gets CommonJS", () => {
  const flags = process.features.require_module ? ["--no-experimental-require-module"] : [];
  assert.equal(run("node", ...flags, "main.cjs"), EXPECTED);
});

test("import and require give one engine", { skip: !process.features.require_module }, () => {
  const script = 'import("flowexpr").then(({ Context }) => console.log(Context === require("flowexpr").Context))';
  assert.equal(run("node", "--eval", script), "true");
});

for (const [file, bundler, ...options] of [
  ["default.js", "esbuild", "--bundle", "main.mjs"],
  ["node.cjs", "esbuild", "--bundle", "--platform=node", "main.cjs"],
  ["node.mjs", "esbuild", "--bundle", "--platform=node", "--format=esm", "--minify", "main.mjs"],
  ["bun.mjs", "bun", "build", "main.mjs"],
]) {
  test(`${bundler} ${options.join(" ")} makes one file that runs elsewhere`, () => {
    run(bundler, ...options, `--outfile=${join(elsewhere, file)}`);
    assert.equal(run("node", join(elsewhere, file)), EXPECTED);
  });
}

test("webpack builds a page", async () => {
  const stats = await promisify(webpack)({ context: project, entry: "./main.mjs", output: { path: elsewhere } });
  assert.deepEqual(stats.toJson().errors, []);
  write({ "webpack.html": pageWith('<script src="main.js"></script>') }, elsewhere);
  assert.equal(await visitFolder(elsewhere, "webpack.html"), EXPECTED);
});

test("Vite builds a page", async () => {
  run("vite", "build");
  assert.equal(await visitFolder(join(project, "dist")), EXPECTED);
});

test("Vite serves a page", async (context) => {
  const server = await vite.createServer({ root: project, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  context.after(() => server.close());
  await server.listen();
  assert.equal(await visit(server.resolvedUrls.local[0]), EXPECTED);
});

test("Jest runs a test, in Node and in jsdom", () => {
  write({ "jest.test.js": `${REQUIRE} ${CHECK}` });
  for (const environment of ["node", fileURLToPath(import.meta.resolve("jest-environment-jsdom"))]) {
    assert.equal(JSON.parse(run("jest", "--json", `--env=${environment}`, "--", "jest.test")).numPassedTests, 1);
  }
});

test("Vitest runs a test", () => {
  write({ "vitest.test.mjs": `import { expect, test } from "vitest"; ${IMPORT} ${CHECK}` });
  assert.match(run("vitest", "run", "--no-color", "vitest.test"), /Tests +1 passed/);
});

test("workerd runs a worker, bundled as Wrangler does it", () => {
  write({
    "worker.mjs": `${IMPORT} evaluate("1"); export default { test: () => console.log(${ANSWER}) };`,
    "worker.capnp": `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (services = [(name = "main", worker = (compatibilityDate = "2025-01-01", modules = [
        (name = "worker.js", esModule = embed "worker/worker.js"), (name = "flowexpr.wasm", wasm = embed "worker/flowexpr.wasm")
      ]))]);`,
  });
  const options = [
    "--format=esm",
    "--conditions=workerd,worker,browser",
    "--loader:.wasm=copy",
    "--asset-names=[name]",
  ];
  run("esbuild", "--bundle", ...options, "--outdir=worker", "worker.mjs");
  assert.equal(run("workerd", "test", "worker.capnp"), EXPECTED);
});

test("a page needs no bundler, and is told if its policy forbids WebAssembly", async () => {
  write({
    "plain.html": pageWith('<script type="module" src="plain.js"></script>'),
    "plain.js": `import { evaluate } from "./node_modules/flowexpr/dist/full/web.js"; console.log(${ANSWER});`,
  });
  assert.equal(await visitFolder(project, "plain.html"), EXPECTED);
  assert.match(await visitFolder(project, "plain.html", "'self'"), /cannot start.*allow `'wasm-unsafe-eval'`/s);
});

test("a page compiles the module itself, for a bare entry point", async () => {
  write({
    "bare.html": pageWith('<script type="module" src="bare.js"></script>'),
    "bare.js": `import { evaluate, useModule } from "flowexpr/bare";
      import url from "flowexpr/flowexpr.wasm?url";
      useModule(await WebAssembly.compileStreaming(fetch(url)));
      console.log(${ANSWER});`,
  });
  const build = { outDir: "bare", rolldownOptions: { input: join(project, "bare.html") } };
  await vite.build({ root: project, logLevel: "error", build });
  assert.equal(await visitFolder(join(project, "bare"), "bare.html"), EXPECTED);
});
