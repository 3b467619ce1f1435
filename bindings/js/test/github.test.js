// GitHub's expressions on JavaScript's objects, and its workflows with their local files.

import assert from "node:assert/strict";
import { test } from "node:test";

import { check, compile, Context, dryRun, Workflow } from "flowexpr";

const dialect = "github";

const CALLER = `
on: {push: {paths: [src/**]}}
jobs:
  build:
    uses: ./.github/workflows/build.yml
    with: {target: linux}
`;
const CALLED = `
on: {workflow_call: {inputs: {target: {type: string}}}}
jobs:
  make:
    runs-on: ubuntu-latest
    steps: [{id: make, run: "make \${{ inputs.target }}"}]
`;
const files = { ".github/workflows/build.yml": CALLED };

test("keys match in any case, and one object at two places is two containers", () => {
  const one = {};
  const data = { Inputs: { a: one, b: one, Key: "A", rows: [one, one] }, env: { MODE: "full" } };
  for (const [source, expected] of [
    ["inputs.KEY", "A"],
    ["env.mode", null],
    ["inputs.a == inputs.b", false],
    ["inputs[inputs.key] == inputs.a", true],
    ["inputs[inputs.key] == inputs.b", false],
    ["contains(inputs.rows, inputs.ROWS[1])", true],
    ["contains(inputs.rows, inputs.a)", false],
  ]) {
    const program = compile(source, { dialect });
    // A program that runs often is compiled to JavaScript.
    for (let turn = 0; turn < 2000; turn++) assert.equal(program.eval(data), expected, source);
    assert.equal(program.eval(new Context(data)), expected, source);
  }
});

test("the search for a key reads no other value", () => {
  const event = {
    Draft: true,
    get other() {
      throw new Error("it was read");
    },
  };
  assert.equal(compile("github.event.gone || github.event.draft", { dialect }).eval({ github: { event } }), true);
});

test("an explanation masks `secrets` but not `env`", () => {
  const context = { env: { A: "shown" }, secrets: { B: "hunter2" } };
  const program = compile("env.A == secrets.b", { dialect });
  const { text } = program.explain(context);
  assert.ok(text.includes("shown") && !text.includes("hunter2"), text);
  assert.ok(!program.explain(context, { secrets: ["env"] }).text.includes("shown"));
});

test("a check looks into the local files that it is given", () => {
  const codes = (text, options) => check(text, options).map(({ code }) => code);
  assert.deepEqual(codes(CALLER, { files }), []);
  assert.deepEqual(codes(CALLER.replace("target", "tagret"), { files }), ["invalid_call"]);
  assert.deepEqual(codes(CALLER, { files: {} }), ["invalid_call"]);
  assert.deepEqual(codes(CALLER), []);
  assert.throws(() => check(CALLER, { files: { a: 1 } }), /`a` in `files` must be a string/);
  assert.throws(() => check(CALLER, { files: "." }), /`files` must be a map/);
});

test("a dry run walks a local workflow", () => {
  const play = (changed) =>
    dryRun(CALLER, `roots: {github: {event_name: push}}\nchanged: [${changed}]`, { files }).report;
  const { status, steps } = play("src/a.c");
  assert.deepEqual([status, steps.at(-1).id, steps.at(-1).params.run], ["completed", "build.make.make", "make linux"]);
  assert.equal(play("README.md").status, "skipped");
});

test("a run is told what has changed", () => {
  const start = (changed) =>
    new Workflow(CALLER, { files }).start({}, { roots: { github: { event_name: "push" } }, changed });
  assert.deepEqual(
    start(["src/a.c"])
      .takeReady()
      .map(({ id }) => id),
    ["build.make.make"],
  );
  assert.equal(start(["README.md"]).status, "skipped");
  assert.throws(() => start("src/a.c"), /`changed`/);
});
