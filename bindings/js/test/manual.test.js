// The examples in the manual, as one program. A line `EXPRESSION; // => VALUE` must give that value.

import assert from "node:assert/strict";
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
