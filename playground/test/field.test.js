// `flowexpr/codemirror` on a page of its own. It is tested here because the browsers are.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";
import { flowexpr } from "flowexpr/codemirror";

import { inTab } from "./browser.js";

const { metafile } = await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: ["test/field/*"],
  outdir: ".work/field",
  tsconfig: "tsconfig.json",
  loader: { ".html": "copy" },
  bundle: true,
  format: "esm",
  metafile: true,
});

test("with the small entry point, no other engine is bundled", () => {
  const parts = Object.keys(metafile.inputs).flatMap((path) => path.match(/js\/dist\/(\w+)/)?.[1] ?? []);
  assert.deepEqual([...new Set(parts)].sort(), ["codemirror", "flow"]);
});

test("to forget the engine is a clear error", () => {
  assert.throws(() => flowexpr({ mode: "condition" }), /the first argument needs `complete` and `hover`/);
});

inTab(
  "an update of the editor does not lose a description that is on its way",
  async (tab) => {
    await tab.write("remote", "user.age");
    await tab.read("#remote", ([{ view }]) => {
      view.contentDOM.dispatchEvent(new globalThis.KeyboardEvent("keydown", { key: "i", ctrlKey: true }));
      view.dispatch({});
    });
    await tab.shows(".cm-tooltip-hover pre", "int");
    await tab.press("Home");
    await tab.shows(".cm-tooltip-hover");
  },
  { path: ".work/field/index.html" },
);

for (const id of ["direct", "remote"]) {
  inTab(
    `a field with a ${id} engine completes, describes, colours, lints and fixes`,
    async (tab) => {
      await tab.write(id, "true and user");
      await tab.type(".");
      await tab.offers("name", "age");
      await tab.press("ArrowDown", "Enter", "ArrowLeft", "Control+i");
      await tab.shows(".cm-tooltip-hover pre", "int");
      await tab.shows(`#${id} .cm-line > [class^=ͼ]`, "true", "and");

      await tab.write(id, "'😀' != user.nmae");
      await tab.shows(".cm-lintRange-warning", "nmae");
      await (await tab.page.$(".cm-lintRange-warning")).hover();
      await tab.shows(".cm-flowexpr-help", "did you mean name?");
      await tab.click(".cm-diagnosticAction");
      await tab.shows(`#${id} .cm-line`, "'😀' != user.name");
      await tab.shows(".cm-lintRange");

      await tab.write(id, "Hi {{ usr }}");
      await tab.read(`#${id}`, ([field]) => field.configure({ mode: "text", types: { user: "string" } }));
      await tab.shows(".cm-lintRange-error", "usr");
      assert.equal((await tab.texts(".cm-flowexpr-interpolation")).join(""), "{{ usr }}");
    },
    { path: ".work/field/index.html" },
  );
}
