// Each engine's fastest documented way to evaluate a case on some contexts, if it can express the case.

import { Environment } from "@marcbachmann/cel-js";
import jexl from "jexl";
import { LogicEngine } from "json-logic-engine";

import { compile } from "../../bindings/js/dist/full/node.js";

const cel = new Environment({ unlistedVariablesAreDyn: true });

/** The cases use these operators of other JsonLogic engines, which a user of this one would add. */
const METHODS = {
  upper: ([text]) => text.toUpperCase(),
  lower: ([text]) => text.toLowerCase(),
  trim: ([text]) => text.trim(),
  split: ([text, separator]) => text.split(separator),
  slice: ([list, start, end]) => list.slice(start, end),
  starts_with: ([text, part]) => text.startsWith(part),
  ends_with: ([text, part]) => text.endsWith(part),
};

const logic = new LogicEngine();
for (const [name, method] of Object.entries(METHODS)) logic.addMethod(name, method, { deterministic: true });

/** In this engine a map of several keys is written with `eachKey`. */
function ruleOf(text) {
  const translated = (rule) => {
    if (typeof rule !== "object" || rule === null) return rule;
    if (Array.isArray(rule)) return rule.map(translated);
    const entries = Object.fromEntries(Object.entries(rule).map(([key, part]) => [key, translated(part)]));
    return Object.keys(rule).length > 1 ? { eachKey: entries } : entries;
  };
  return translated(JSON.parse(text));
}

// Each engine gets a loop of its own, which calls it as its manual does and keeps each result.

function ours({ source, dialect, mode }, options) {
  const limits = dialect === "algal" ? { fuel: 1_000_000 } : undefined;
  const program = compile(source, { dialect, mode, limits, ...options });
  return (contexts, results) => {
    for (let at = 0; at < contexts.length; at++) results[at] = program.eval(contexts[at]);
  };
}

function celJs(source) {
  const evaluate = cel.parse(source);
  return (contexts, results) => {
    for (let at = 0; at < contexts.length; at++) results[at] = evaluate(contexts[at]);
  };
}

function jexlOf(source) {
  const expression = jexl.compile(source);
  return (contexts, results) => {
    for (let at = 0; at < contexts.length; at++) results[at] = expression.evalSync(contexts[at]);
  };
}

function logicRun(rule) {
  return (contexts, results) => {
    for (let at = 0; at < contexts.length; at++) results[at] = logic.run(rule, contexts[at]);
  };
}

function logicBuild(rule) {
  const evaluate = logic.build(rule);
  return (contexts, results) => {
    for (let at = 0; at < contexts.length; at++) results[at] = evaluate(contexts[at]);
  };
}

const INTERPRETERS = {
  "cel-js": (work) => work.cel && celJs(work.cel),
  jexl: (work) => work.jexl && jexlOf(work.jexl),
  "json-logic-engine": (work) => work.logic && logicRun(ruleOf(work.logic)),
};

/** The engines of each interface that a case may ask for. */
export const INTERFACES = {
  default: { flowexpr: (work) => ours(work), ...INTERPRETERS },
  plain: {
    flowexpr: (work) => ours(work, { plainData: true }),
    "json-logic-engine's code": (work) => work.logic && logicBuild(ruleOf(work.logic)),
  },
  module: { flowexpr: (work) => ours(work, { generateCode: "never" }), ...INTERPRETERS },
};
