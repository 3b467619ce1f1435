// This file writes arithmetic. JavaScript's is the engine's as long as no result is too large or a negative zero.

import type { Evaluator } from "./nodes.js";
import { isInt, type Value } from "./writer.js";

export const OPERATORS: Record<string, string> = {
  Add: "+",
  Subtract: "-",
  Multiply: "*",
  Divide: "/",
  Remainder: "%",
};

export function arithmetic(w: Evaluator, operator: string, left: Value, right: Value, givesFloats = false): Value {
  const [one, other] = [left, right].map((operand) => w.need(operand, "number").code);
  const test = `(${isInt(left)}&&${isInt(right)})`;
  // A bound name can double the length of the test at each level.
  const areInts = givesFloats || operator === "/" || test.length > 256 ? "false" : test;
  const result = w.number(w.value("number", `${one}${operator}${other}`), areInts);
  w.require(`Math.abs(${result.code})<${2 ** 53}`);
  if (operator === "+" || operator === "-") return result;
  // An int has no negative zero, and a dialect that has only doubles does not show one.
  w.require(`${result.code}!==0||${one}>=0&&${other}>=0||${isInt(result)}`);
  w.emit(`${result.code}+=0;`);
  return result;
}
