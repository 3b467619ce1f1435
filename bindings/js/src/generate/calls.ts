// These functions write the code for a call, by the name of what its function promises. `loops.ts` has those on lists.

import { loop } from "./loops.js";
import type { Evaluator } from "./nodes.js";
import { arithmetic, OPERATORS } from "./numbers.js";
import type { Call, Node } from "./plan.js";
import { areLooselyEqual, position } from "./runtime.js";
import { codePoints, hasPart, hasPartInAnyCase, type Overload, SCALARS, sliceText } from "./scalars.js";
import { ANY_SCALAR, bool, collect, countEntries, equals, json, NULL, release, text, truth } from "./values.js";
import { isInt, merged, type Value } from "./writer.js";

const ORDERS: Record<string, string> = { Less: "<", AtMost: "<=", Greater: ">", AtLeast: ">=" };

export function call(w: Evaluator, node: Call, isResult: boolean): Value {
  return lazily(w, node, isResult) ?? loop(w, node, isResult) ?? eagerly(w, node, isResult);
}

/** Writes a call that does not simply evaluate each of its operands once. */
function lazily(w: Evaluator, [, operands, name, slot]: Call, isResult: boolean): Value | undefined {
  const [input, argument] = operands;
  switch (name) {
    case "Default":
    case "Coalesce":
    case "Catch":
      return w.first((give) => {
        for (const operand of name === "Coalesce" ? operands : [input]) {
          w.rescue(() => {
            const value = w.evaluate(operand, isResult);
            give(value, name === "Catch" ? "true" : `${value.code}!==null`);
          });
        }
        if (name !== "Coalesce") give(w.evaluate(argument, isResult));
      });
    case "Exists":
      return w.first((give) => {
        w.rescue(() => {
          w.evaluate(input);
          give(bool(true));
        });
        give(bool(false));
      });
    case "Let":
      w.bind(slot, w.evaluate(input));
      return w.evaluate(argument, isResult);
    case "In":
      return isIn(w, w.evaluate(input), argument);
    case "NotIn":
      return bool(`!${isIn(w, w.evaluate(input), argument).code}`);
  }
  return undefined;
}

function eagerly(w: Evaluator, [, nodes, name, , , givesFloats, paysBySize]: Call, isResult: boolean): Value {
  const operands = nodes.map((node) => w.evaluate(node));
  const [input, ...rest] = operands;
  const [argument] = rest;
  const calculate = (operator: string) =>
    rest.reduce((total, next) => arithmetic(w, operator, total, next, givesFloats), w.need(input, "number"));
  const concatenate = () => w.value("string", operands.map((it) => w.need(it, "string").code).join("+"));
  const lengthOf = ({ code }: Value) => w.value("number", `${code}.length`);
  if (name in OPERATORS) return calculate(OPERATORS[name]);
  if (name in ORDERS) return w.value("boolean", operands.map((it) => w.need(it, "number").code).join(ORDERS[name]));
  switch (name) {
    case "Equal":
      return equals(w, input, [argument], paysBySize);
    case "Unequal":
      return bool(`!${equals(w, input, [argument], paysBySize).code}`);
    case "LooseEqual":
      return looselyEquals(w, input, argument);
    case "LooseUnequal":
      return bool(`!${looselyEquals(w, input, argument).code}`);
    case "IsWord":
      return w.cases(input, { null: () => rest[1], string: (word) => looselyEquals(w, word, argument) });
    case "LooseContains":
      return w.cases(input, {
        string: (whole) => bool(w.call(hasPartInAnyCase, whole.code, w.need(argument, "string").code)),
        null: () => bool(`${w.need(argument, "string").code}===""`),
        list: (list) => hasElement(w, list, (element) => looselyEquals(w, element, argument)),
      });
    case "HasElement":
      return hasElement(w, input, (element) => equals(w, element, [argument]));
    case "Not":
      return bool(`!${truth(w, input, w.plan.truth)}`);
    case "Negate":
      return arithmetic(w, "*", input, { code: "(-1)", kind: "number" });
    case "Concatenate":
      return concatenate();
    case "Plus": {
      const ways = {
        number: () => calculate("+"),
        string: concatenate,
        list: () => collect(w, (add) => operands.forEach((list) => w.elements(list, add))),
      };
      const kind = input.kind ?? argument.kind;
      return kind && kind in ways ? ways[kind as keyof typeof ways]() : w.cases(input, ways);
    }
    case "FirstNotNull":
      return w.first((give) => {
        for (const operand of operands) give(operand, `${operand.code}!==null`);
        give(NULL);
      });
    case "NonEmpty":
      w.jump(w.onMiss, `!${truth(w, input, "emptiness")}&&${input.code}!==0&&${input.code}!==false`);
      return input;
    case "Index": {
      const part = index(w, input, argument, nodes[1]);
      w.jump(w.onMiss, `${part.code}===undefined`);
      return part;
    }
    case "IndexOrNull":
      return rest.reduce((within, key) => {
        const part = w.cases(within, {
          map: (map) => w.member(map, w.need(key, "string").code),
          list(list) {
            w.require(`${integer(w, key)}>=0&&${key.code}<${list.code}.length`);
            return w.element(list, key.code);
          },
        });
        return { ...part, code: w.variable(`${part.code}??null`) };
      }, input);
    case "First":
    case "Last": {
      const element = w.element(input, name === "First" ? "0" : "(-1)");
      w.jump(w.onMiss, `${element.code}===undefined`);
      return element;
    }
    case "ListLength":
      return lengthOf(w.need(input, "list"));
    case "Length":
    case "LengthInUnits":
      return w.cases(input, {
        list: lengthOf,
        string: name === "Length" ? ({ code }) => w.value("number", `${w.use(codePoints)}(${code})`) : lengthOf,
        map: (map) => countEntries(w, map),
      });
    case "Slice": {
      const ends = rest.map((end) => integer(w, end));
      const finish = (part: Value) => (isResult ? release(w, part) : part);
      return w.cases(input, {
        string: ({ code }) => finish({ code: w.call(sliceText, code, ...ends), kind: "string" }),
        list(list) {
          const length = `${list.code}.length`;
          const [start, end = w.variable(length)] = ends.map((at) => w.call(position, at, length));
          const count = w.variable(`Math.max(${end}-${start},0)`);
          return collect(w, (add) => w.elements(list, (element) => add(finish(element)), start, end), count);
        },
      });
    }
    case "Keys":
    case "Values":
      return collect(w, (add) => w.entries(input, (key, value) => add(name === "Keys" ? key : value)));
    case "Text":
      return text(w, input, [null, "false", "true", "json"]);
    case "Json":
      return json(w, input);
  }
  const overloads = Object.entries(SCALARS[name === "Round" && argument ? "RoundToDigits" : name] ?? {});
  const handlers = overloads.map(([kind, overload]) => [kind, (it: Value) => scalar(w, overload, it, rest)]);
  // A loose affix takes null for the empty string.
  const given = name.startsWith("Loose") ? { code: w.variable(`${input.code}??""`) } : input;
  return w.cases(given, Object.fromEntries(handlers));
}

function scalar(w: Evaluator, [wanted, result, helper]: Overload, input: Value, rest: Value[]): Value {
  const given = rest.map((it) => (wanted === "int" ? integer(w, it) : w.need(it, wanted).code));
  const code = w.call(helper, input.code, ...given);
  if (result === "list") {
    w.charge(`32*${code}.length`);
    return { code, kind: "list", isBuilt: true, levels: 1 };
  }
  if (result === "string" || result === "boolean") return w.need({ code, kind: result }, result);
  const test = { int: undefined, float: "false", number: merged(code, [input, ...rest]).isInt }[result];
  return w.number({ code, kind: "number" }, test);
}

/** Gives the code of `value`, which must be an int. */
function integer(w: Evaluator, value: Value): string {
  w.require(isInt(w.need(value, "number")));
  return value.code;
}

/** Reads `within[key]`. The value is `undefined` if there is none. */
function index(w: Evaluator, within: Value, key: Value, [form, name]: Node): Value {
  return w.first((give) => {
    give({ code: "undefined" }, `${within.code}===null`);
    if (form === "constant" && typeof name === "string") return give(w.part(w.place(within), [name, null]).value);
    w.charge(4);
    give(
      w.cases(key, {
        string: ({ code }) => w.member(w.need(within, "map"), code),
        number: (at) => w.element(within, integer(w, at)),
      }),
    );
  });
}

function hasElement(w: Evaluator, list: Value, matches: (element: Value) => Value): Value {
  return w.first((give) => {
    w.elements(list, (element) => give(bool(true), matches(element).code));
    give(bool(false));
  });
}

function isIn(w: Evaluator, item: Value, container: Node): Value {
  if (container[0] === "list" && container[1].length > 0 && container[1].every(([form]) => form === "constant")) {
    const constants = container[1].map((node) => w.evaluate(node));
    if (constants.every(({ kind }) => kind === constants[0].kind)) return equals(w, item, constants);
  }
  return w.cases(w.evaluate(container), {
    list: (list) => hasElement(w, list, (element) => equals(w, element, [item])),
    string: ({ code }) => bool(w.call(hasPart, code, w.need(item, "string").code)),
    map: (map) => bool(`${w.member(map, w.need(item, "string").code).code}!==undefined`),
  });
}

function looselyEquals(w: Evaluator, one: Value, other: Value): Value {
  const [left, right] = [one, other].map((it) => w.cases(it, ANY_SCALAR).code);
  return bool(w.call(areLooselyEqual, left, right));
}
