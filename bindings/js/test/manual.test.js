// The examples in the manual, as one program. A line `EXPRESSION; // => VALUE` must give that value.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

test("the manual's examples", async () => {
  const page = readFileSync(new URL("../../../docs/javascript.md", import.meta.url), "utf8");
  const code = [...page.matchAll(/^```js\n(.*?)^```$/gms)].map(([, block]) => block).join("\n");
  const checked = code.replace(/^( *)(.+); \/\/ => (.+)$/gm, "$1assert.deepStrictEqual($2, $3);");
  assert.notEqual(checked, code);
  const file = new URL("../.work/manual.js", import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, `import assert from "node:assert";\n${checked}`);
  await import(file.href);
});

test("the host of the tutorial", () => {
  const page = readFileSync(new URL("../../../docs/tutorial.md", import.meta.url), "utf8");
  const blocks = Object.fromEntries([...page.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map((match) => match.slice(1)));
  const cwd = new URL("../.work/tutorial/", import.meta.url);
  mkdirSync(cwd, { recursive: true });
  writeFileSync(new URL("triage.yaml", cwd), page.split("$ cat triage.yaml\n")[1].split("\n$ ")[0]);
  writeFileSync(new URL("host.mjs", cwd), blocks.js);
  assert.equal(execFileSync(process.execPath, ["host.mjs"], { cwd, encoding: "utf8" }), blocks.text);
});
