// The small entry points: what each weighs, what it has, and what it says about the rest.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";

import * as full from "flowexpr";
import * as algal from "flowexpr/algal";
import * as flow from "flowexpr/flow";
import * as lite from "flowexpr/lite";
import * as lwir from "flowexpr/lwir";

import { ENTRIES, weigh } from "../scripts/sizes.js";

for (const { name, limit } of ENTRIES) {
  test(`${name} adds less than ${limit} KB to a gzipped bundle`, async () => {
    const { bundled } = await weigh(name);
    assert(bundled < limit, `it adds ${bundled} KB`);
  });
}

test("Chromium may compile the largest module synchronously", () => {
  assert(statSync(new URL(import.meta.resolve("flowexpr/flowexpr.wasm"))).size < 8_000_000);
});

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  assert.fail("nothing was thrown");
}

test("an entry point's own dialect is its default", () => {
  assert.equal(lwir.evaluate("{{ upper(input.name) }}", { input: { name: "ada" } }, { mode: "template" }), "ADA");
  assert.equal(algal.evaluate(["gt", ["get", "n"], 3], { n: 5 }), true);
  assert.equal(
    thrownBy(() => algal.evaluate(1, {}, { fuel: 0.5 })).code,
    thrownBy(() => full.evaluate(1, {}, { dialect: "algal", fuel: 0.5 })).code,
  );
  assert.equal(lwir.lwir.hash({ a: 1 }), full.lwir.hash({ a: 1 }));
  assert.deepEqual(algal.algal.evaluate({ program: ["add", 1, 2] }), full.algal.evaluate({ program: ["add", 1, 2] }));
});

test("what an entry point lacks is an error that names the one to use", () => {
  for (const [lack, work] of [
    ["patterns", () => lite.compile("text | matches(pattern)")],
    ["time zones", () => lite.compile("at | in_zone(zone)")],
    ["patterns", () => flow.compile("text | matches(pattern)")],
    ["time zones", () => flow.compile("at | in_zone(zone)")],
    ["dialect but `flow`", () => flow.compile("1", { dialect: "lwir" })],
    ["explanations", () => flow.compile("1").explain()],
    ["YAML", () => flow.complete("us", 2, { context: "user: Ada" })],
    ["dialect but `lwir`", () => lwir.compile("1", { dialect: "flow" })],
    ["declared types", () => lwir.compile("1", { types: { input: "int" } })],
    ["declared types", () => algal.compile(1, { returns: "int" })],
    ["types", () => algal.compile(1).resultType],
    ["filters", () => lwir.compile("1", { functions: { "my.same": (value) => value } })],
  ]) {
    const message = `this build of flowexpr has no ${lack}; import from \`flowexpr\`, which has everything`;
    assert.throws(work, { phase: "check", message });
  }
  assert.match(flow.lint("text | matches('a')")[0].help.join(), /import from `flowexpr`/);
  assert.equal(lite.check, undefined);
});

test("flowexpr/flow assists as the main entry point does", () => {
  for (const context of [{ user: { name: "Ada" } }, '{"user": {"name": "Ada"}}', '{"user": {']) {
    assert.deepEqual(flow.complete("'😀' + user.", 12, { context }), full.complete("'😀' + user.", 12, { context }));
    assert.deepEqual(
      flow.hover("user.name | upper", 14, { context }),
      full.hover("user.name | upper", 14, { context }),
    );
    assert.deepEqual(flow.lint("user.nmae | uper", { context }), full.lint("user.nmae | uper", { context }));
  }
});

test("a small entry point draws errors as the main one does", () => {
  for (const source of ["tags | lenght > 0", "[1,\n 2 +,3]", "1 +", "'é' + nope", `${"\n".repeat(11)}1 / 0`]) {
    const drawn = ({ evaluate }) => thrownBy(() => evaluate(source, { tags: [] })).render();
    assert.equal(drawn(flow), drawn(full));
  }
  assert(
    !thrownBy(() => flow.evaluate("1 + \x1b[2J"))
      .render()
      .includes("\x1b"),
  );
});

test("a small entry point reads numbers as the main one does", () => {
  const texts = ["0.1", "-1.5e-7", "1E+3", "5e-324", "2.2250738585072011e-308", "9007199254740993.0", "1e999", "1e"];
  for (const text of [
    ...texts,
    ".5",
    "5.",
    "+1",
    "",
    " 1",
    "0x10",
    "1_0",
    "Infinity",
    "-Infinity",
    "1Infinity",
    "inf",
    "nan",
  ]) {
    const outcome = ({ evaluate }, source, dialect) => {
      try {
        return evaluate(source, { input: text }, { dialect });
      } catch (error) {
        return error.message;
      }
    };
    assert.equal(outcome(flow, "input | float"), outcome(full, "input | float"), text);
    for (const source of ["input > 0", "input <= 0"])
      assert.equal(outcome(lwir, source), outcome(full, source, "lwir"), text);
  }
});
