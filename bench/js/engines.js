// Each engine's fastest documented way: from a workload to a function of the context.

import { Environment } from "@marcbachmann/cel-js";
import jexl from "jexl";
import { LogicEngine } from "json-logic-engine";

import { compile } from "../../bindings/js/dist/full/node.js";

const cel = new Environment({ unlistedVariablesAreDyn: true }).registerFunction("sum(list): double", (numbers) =>
  numbers.reduce((total, number) => total + number, 0),
);
jexl.addTransform("sumOfAmounts", (items) => items.reduce((total, item) => total + item.amount, 0));
const logic = new LogicEngine();

export const engines = {
  flowexpr({ flow, answer }) {
    const program = compile(flow, { mode: { boolean: "condition", string: "text" }[typeof answer] });
    return (context) => program.eval(context);
  },
  "cel-js": (work) => cel.parse(work.cel),
  jexl(work) {
    const expression = jexl.compile(work.jexl);
    return (context) => expression.evalSync(context);
  },
  "json-logic-engine run"(work) {
    return (context) => logic.run(work.logic, context);
  },
  "json-logic-engine build": (work) => logic.build(work.logic),
};
