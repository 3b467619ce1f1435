// Print the rows for conditions of GitHub Actions as JSON Lines. Takes the words that pick rows.

import assert from "node:assert/strict";

import { data, Evaluator, Lexer, Parser } from "@actions/expressions";

import { compile, Context } from "../../bindings/js/dist/full/node.js";
import { nanoseconds } from "./timing.js";

const table = `${process.versions.bun ? "Bun" : "Node"}, beside @actions/expressions`;

const context = {
  github: {
    event_name: "push",
    ref: "refs/heads/main",
    repository: "acme/widgets",
    actor: "ada",
    event: { before: "4f2a9c1", forced: false, head_commit: { message: "Mend the parser", author: { name: "Ada" } } },
  },
  job: { status: "success" },
  matrix: { os: "ubuntu-latest", node: 22 },
  needs: { plan: { result: "success", outputs: { code: "true" } }, test: { result: "success", outputs: {} } },
};

// Each holds, and none is settled before its last operand.
const guards = {
  "a guard": "github.event_name == 'push' && github.ref == 'refs/heads/main' && needs.plan.outputs.code == 'true'",
  "a guard with functions": "startsWith(matrix.os, 'Ubuntu') && !contains(github.event.head_commit.message, '[skip]')",
  "a guard on absent keys": "!github.event.pull_request.draft && github.event.pull_request.head.repo.fork != true",
  "a guard with a filter": "matrix.node >= 20 && !contains(needs.*.result, 'failure')",
};

/** The peer parses once, and reads a context that was converted beforehand. It is spared the implied `success()`. */
function peer(source) {
  const tree = new Parser(new Lexer(source).lex().tokens, Object.keys(context), []).parse();
  const evaluator = new Evaluator(tree, JSON.parse(JSON.stringify(context), data.reviver));
  return () => evaluator.evaluate().value;
}

const words = process.argv.slice(2);
for (const [name, source] of Object.entries(guards)) {
  if (!words.every((word) => `${table} ${name}`.toLowerCase().includes(word.toLowerCase()))) continue;
  const [program, prepared] = [compile(source, { dialect: "github", mode: "condition" }), new Context(context)];
  const ways = {
    ours: () => program.eval(context),
    theirs: peer(source),
    "on a Context": () => program.eval(prepared),
  };
  for (const [way, evaluate] of Object.entries(ways)) assert.equal(evaluate(), true, way);
  const { ours, theirs, ...references } = nanoseconds(ways, 3000);
  console.log(JSON.stringify({ table, name, ours, peers: { "@actions/expressions": theirs }, target: 3, references }));
}
