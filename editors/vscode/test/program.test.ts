// Finding and trying the real program, which `cargo build` has built.

import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { obstacle, serverCommand } from "../src/program.js";

const TARGET = process.env.CARGO_TARGET_DIR ?? resolve("../../target");

test("a name is left for PATH, and a path starts at the workspace", () => {
  const command = (path: string) => serverCommand(path, [], TARGET).command;
  assert.equal(command(" "), "flowexpr");
  assert.equal(command("debug/flowexpr"), join(TARGET, "debug/flowexpr"));
  assert.equal(command("${workspaceFolder}/flowexpr"), join(TARGET, "flowexpr"));
  assert.equal(command("~/flowexpr"), join(homedir(), "flowexpr"));
});

test("the real program has no obstacle", async () => {
  assert.equal(await obstacle(serverCommand("debug/flowexpr", ["--allow=maybe-skipped"], TARGET)), undefined);
});

test("a server that cannot start has its cause named", async () => {
  for (const [path, args, cause] of [
    ["no-such-flowexpr", [], /^There is no program "no-such-flowexpr" on your PATH\. .* flowexpr\.path/],
    ["absent/flowexpr", [], /^There is no program ".*absent.flowexpr"\. /],
    ["debug/flowexpr", ["--hots"], /could not start: .*unexpected argument '--hots'/],
    ["./debug", [], /could not start: it failed with EACCES/],
  ] as const) {
    assert.match((await obstacle(serverCommand(path, args, TARGET))) ?? "", cause);
  }
});
