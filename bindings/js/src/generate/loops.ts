// These functions write the calls that go through a list. A `where` or a `map` before one becomes part of its loop.

import type { Evaluator } from "./nodes.js";
import { arithmetic } from "./numbers.js";
import type { Call, Node } from "./plan.js";
import { extreme, searchPrice, sorted, unique } from "./runtime.js";
import { bool, collect, release, same, text } from "./values.js";
import { FAIL, literal, partOf, type Value } from "./writer.js";

/** Gives the value of a loop's last argument, in which its names stand for `values`. */
function apply(w: Evaluator, [, operands, , slot, fuel]: Call, values: Value[], isResult = false): Value {
  w.charge(fuel);
  w.bind(slot, ...values);
  return w.evaluate(operands[operands.length - 1], isResult);
}

const holds = (w: Evaluator, node: Call, element: Value) => w.need(apply(w, node, [element]), "boolean").code;

/** Runs `body` for every element of `list`, without building it. So `body` must not leave the loop early. */
function stream(w: Evaluator, list: Node, body: (element: Value) => void): void {
  if (list[0] === "call" && list[2] === "Where") {
    stream(w, list[1][0], (element) => w.when(holds(w, list, element), () => body(element)));
  } else if (list[0] === "call" && list[2] === "Map" && w.plan.bounds === null) {
    // Under a contract the list must be built, to be measured.
    stream(w, list[1][0], (element) => body(apply(w, list, [element])));
  } else w.elements(w.evaluate(list), body);
}

/** Writes `node` if it is one of these calls. */
export function loop(w: Evaluator, node: Call, isResult: boolean): Value | undefined {
  const [, [input, argument], name] = node;
  switch (name) {
    case "Where":
      return collect(w, (add) => stream(w, node, (element) => add(isResult ? release(w, element) : element)));
    case "Map": {
      const map = (add: (value: Value) => void) => (element: Value) => add(apply(w, node, [element], isResult));
      if (input[0] === "call") return collect(w, (add) => stream(w, input, map(add)));
      const list = w.need(w.evaluate(input), "list");
      // A getter may change the length while the loop runs.
      const count = w.variable(`${list.code}.length`);
      return collect(w, (add) => w.elements(list, map(add), "0", count), count);
    }
    case "Length":
    case "ListLength":
    case "Count": {
      if (name !== "Count" && !(input[0] === "call" && input[2] === "Where")) return undefined;
      const count = w.value("number", "0");
      stream(w, input, (element) => w.emit(`if(${name !== "Count" || holds(w, node, element)})${count.code}++;`));
      return count;
    }
    case "Any":
    case "All":
      return w.first((give) => {
        const wanted = name === "Any";
        w.elements(w.evaluate(input), (element) => give(bool(wanted), `${holds(w, node, element)}===${wanted}`));
        give(bool(!wanted));
      });
    case "Find":
      return w.first((give) => {
        w.elements(w.evaluate(input), (element) => give(element, holds(w, node, element)));
        w.jump(w.onMiss);
      });
    case "Sum":
    case "Mean": {
      const [total, count] = [w.number(w.value("number", "0"), "false"), w.value("number", "0")];
      stream(w, input, (element) =>
        w.emit(`${total.code}=${arithmetic(w, "+", total, element).code};${count.code}++;`),
      );
      if (name === "Sum") return total;
      w.jump(w.onMiss, `${count.code}===0`);
      return arithmetic(w, "/", total, count);
    }
    case "Fold": {
      const list = w.evaluate(input);
      // Nothing is known of the total, which may be built anew in each round.
      const code = w.variable(w.evaluate(argument).code);
      const total = w.number({ code, levels: Infinity, isShared: true }, "false");
      w.elements(list, (element) => w.emit(`${total.code}=${apply(w, node, [total, element]).code};`));
      return total;
    }
    case "Join": {
      // The separator is evaluated after the list, so only a constant may come before its loop.
      const list = argument[0] === "constant" ? undefined : w.evaluate(input);
      const separator = w.need(w.evaluate(argument), "string");
      const [joined, before] = [w.value("string", '""'), w.value("string", '""')];
      const append = (element: Value) => {
        const piece = text(w, element, [null, "false", "true", "json"]);
        w.charge(`4+3*${separator.code}.length`);
        w.emit(`${joined.code}+=${before.code}+${piece.code};${before.code}=${separator.code};`);
      };
      if (list === undefined) stream(w, input, append);
      else w.elements(list, append);
      return joined;
    }
    case "Select":
    case "IndexSelection":
      return collect(w, (add) => selection(w, node, add));
    case "Reverse": {
      const list = collect(w, (add) => stream(w, input, add));
      w.emit(`${list.code}.reverse();`);
      return list;
    }
    case "Flatten":
      return collect(w, (add) => stream(w, input, (inner) => w.elements(inner, add)));
    case "Unique": {
      const keys = collect(w, (add) => stream(w, input, (element) => add(sortKey(w, element))));
      return { ...keys, code: w.call(unique, keys.code) };
    }
    case "Sort":
    case "SortBy":
    case "Min":
    case "MinBy":
      return ordered(w, node, "1");
    case "SortByDescending":
    case "Max":
    case "MaxBy":
      return ordered(w, node, "-1");
  }
  return undefined;
}

/** Runs `body` for each element that a wildcard after a path, and the names after that, select. */
function selection(w: Evaluator, [, [input, key], name]: Call, body: (element: Value) => void): void {
  if (name === "Select" && input[0] === "path") {
    const within = w.evaluate(input);
    w.when(`Array.isArray(${within.code})`, () => w.elements(within, body));
    w.when(`${within.code}!==null&&!Array.isArray(${within.code})`, () => w.entries(within, (_, value) => body(value)));
  } else if (name === "IndexSelection" && input[0] === "call" && key[0] === "constant" && typeof key[1] === "string") {
    const text = key[1];
    selection(w, input, (element) => {
      w.charge(4 + 3 * text.length);
      const { code } = w.part(w.place(element), [text, null]).value;
      w.when(`${code}===undefined`, () => w.charge(w.call(searchPrice, element.code, literal(text))));
      w.when(`${code}!==undefined`, () => body(partOf(element, code)));
    });
  } else w.jump(FAIL);
}

function sortKey(w: Evaluator, value: Value): Value {
  w.charge(32);
  // A sort reads a string several times, so it is paid for twice.
  return w.cases(value, { number: same, string: (key) => w.need(key, "string") });
}

function ordered(w: Evaluator, node: Call, sign: string): Value {
  const [, [input, argument], name] = node;
  const keys = w.variable("[]");
  const elements = collect(w, (add) =>
    stream(w, input, (element) => {
      w.emit(`${keys}.push(${sortKey(w, argument ? apply(w, node, [element]) : element).code});`);
      add(element);
    }),
  );
  if (name.startsWith("Sort")) return { ...elements, code: w.call(sorted, elements.code, keys, sign) };
  w.jump(w.onMiss, `${keys}.length===0`);
  return partOf(elements, w.call(extreme, elements.code, keys, sign));
}
