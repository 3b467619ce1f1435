// The tarball, as a user gets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

test("it installs, its types hold under strict, and it runs without generating code", () => {
  const cwd = mkdtempSync(join(tmpdir(), "flowexpr-"));
  const output = (command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  try {
    // The build has just been made.
    const tarball = output("npm", "pack", "--ignore-scripts", "--silent", here(".."));
    output("npm", "install", "--offline", "--prefix", cwd, `./${tarball}`);
    copyFileSync(here("consumer/main.mts"), join(cwd, "main.mts"));
    output(here("../node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "main.mts");
    const printed = "true Ada 3 true a 2 missing";
    assert.equal(output("node", "--disallow-code-generation-from-strings", "main.mjs"), printed);
    assert.equal(output(here("../node_modules/.bin/bun"), "main.mts"), printed);
    copyFileSync(here("consumer/common.cts"), join(cwd, "common.cts"));
    output(here("../node_modules/.bin/tsc"), "--strict", "--module", "node16", "--target", "es2022", "common.cts");
    assert.equal(output("node", "common.cjs"), "3 abs 2 true");
  } finally {
    rmSync(cwd, { recursive: true });
  }
});
