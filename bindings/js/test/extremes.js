// Answers the requests at and past every limit, on objects and on JSON text, and fails if any answer is wrong.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { argv, env } from "node:process";

import { check, compile, FlowexprError, Workflow } from "flowexpr";

function* extremes(table) {
  for (const [, outcome, most, request] of table.matchAll(/^([\w-]+)@?(\d*) (.*)/gm)) {
    if (most) yield ["-", request.replaceAll("«N", `«${most}`)];
    yield [outcome, request.replaceAll("«N", `«${Number(most) + 1}`)];
  }
}

function repeat(_, count, text) {
  if (!/[%§]/.test(text)) return text.repeat(count);
  return Array.from({ length: count }, (_, at) => text.replaceAll("%", at).replaceAll("§", at + 1)).join("");
}

const expand = (written) =>
  JSON.parse(written.replace(/‹(.*?)›/g, env.FULL_LIMITS ? "" : "$1").replace(/«(\d+)×(.*?)»/g, repeat));

/** The error of a run in which every task gives 1. Without one, the report is taken, which may throw. */
function failure(source, inputs, { dialect, limits }) {
  const run = new Workflow(source, { dialect, limits }).start(inputs);
  while (run.status === "running") {
    const tasks = run.takeReady();
    assert(tasks.length > 0, "a running run has no task");
    for (const { id } of tasks) if (run.status === "running") run.finish(id, 1);
  }
  return (run.error ?? run.report().error)?.message;
}

function refusal({ source, context = {}, inputs, ...options }, form) {
  if (options.mode === "document") {
    return check(source, { dialect: options.dialect }).find(({ code }) => code === "limit")?.message;
  }
  try {
    if (options.mode === "run") return failure(source, inputs, options);
    compile(source, options).eval(form(context));
  } catch (error) {
    assert(error instanceof FlowexprError, error);
    assert.doesNotMatch(error.message, /started afresh/);
    return `${error.kind} ${error.message}`;
  }
}

const table = [...extremes(readFileSync(argv[2], "utf8"))];
assert(table.length > 0);
const faults = [];
for (const [want, written] of table) {
  const request = expand(written);
  for (const form of request.context ? [Object, JSON.stringify] : [Object]) {
    const got = refusal(request, form);
    if (want === "-" ? got : !got?.includes(want)) faults.push(`${written}\n  want ${want}\n  got  ${got}`);
  }
}
assert(faults.length === 0, faults.join("\n"));
