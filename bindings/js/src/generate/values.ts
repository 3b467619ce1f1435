// These functions write what nodes and calls both do to a value: test it, compare it, print it, store it and return it.

import { roomAfter } from "../bounds.js";
import { nodesLeftAfter } from "../plain.js";
import type { Style, Truth } from "./plan.js";
import type { Reader } from "./reads.js";
import { FAIL, isInt, literal, merged, type Value } from "./writer.js";

export const NULL: Value = { code: "null", kind: "null" };
export const bool = (code: string | boolean): Value => ({ code: `(${code})`, kind: "boolean" });
export const same = (value: Value) => value;
export const ANY_SCALAR = { string: same, number: same, boolean: same, null: same };

export function countEntries(w: Reader, map: Value): Value {
  const count = w.value("number", "0");
  w.entries(map, () => w.emit(`${count.code}++;`));
  return count;
}

/** Gives the code for whether `value` counts as true. */
export function truth(w: Reader, value: Value, rule: Truth): string {
  if (rule === "bools") return w.need(value, "boolean").code;
  return w.cases(value, {
    boolean: same,
    string: ({ code }) => bool(`${code}!==""`),
    null: () => bool(false),
    number: ({ code }) => bool(`${code}!==0`),
    list: ({ code }) => bool(rule === "javascript" || `${code}.length>0`),
    map: (map) => bool(rule === "javascript" || `${countEntries(w, map).code}>0`),
  }).code;
}

/** Whether `value` equals one of `others`, which are of one kind. Only null is compared with another kind. */
export function equals(w: Reader, value: Value, others: Value[], onlyScalars = false): Value {
  const [other] = others;
  if (other.kind === undefined) {
    if (value.kind !== undefined) return equals(w, other, [value], onlyScalars);
    const compare = (known: Value) => equals(w, value, [known], onlyScalars);
    return w.cases(other, { string: compare, number: compare, boolean: compare, null: compare });
  }
  const { kind } = other;
  w.require(`${kind !== "list" && kind !== "map"}`);
  const result = w.value("boolean", others.map((it) => `${value.code}===${w.need(it, kind).code}`).join("||"));
  w.when(`!${result.code}&&${value.code}!==null`, () => {
    if (kind !== "null") w.need(value, kind);
    else w.cases(value, onlyScalars ? ANY_SCALAR : { ...ANY_SCALAR, list: same, map: same });
  });
  return result;
}

/** Gives up unless all of `value` is plain data, and there is room for it in `z`. */
function weigh(w: Reader, { code }: Value): void {
  w.require(`(z=${w.use(nodesLeftAfter)}(${code},z))>=0`);
}

export function json(w: Reader, value: Value): Value {
  weigh(w, value);
  return w.need(w.value("string", `JSON.stringify(${value.code})`), "string");
}

/** Gives what stands for `value` in a text. */
export function text(w: Reader, value: Value, [ofNull, ofFalse, ofTrue, likeness]: Style): Value {
  const word = (code: string) => w.value("string", code);
  const container = (it: Value) => json(w, it);
  return w.cases(value, {
    string: same,
    number(number) {
      const size = `Math.abs(${number.code})`;
      const isFraction = likeness === "fractions" && `${number.code}%1!==0&&${size}>=1e-4`;
      if (likeness === "ints" || isFraction) w.require(`${size}<1e15&&(${isInt(number)}||${isFraction})`);
      return word(`""+${number.code}`);
    },
    boolean: ({ code }) => word(`${code}?${literal(ofTrue)}:${literal(ofFalse)}`),
    ...(ofNull !== null && { null: () => word(literal(ofNull)) }),
    ...(likeness === "json" && { list: container, map: container }),
  });
}

/** Under a contract, gives up unless `value` surely keeps its bounds. All such values share the room in `b`. */
export function bounded(w: Reader, value: Value): Value {
  const { bounds } = w.plan;
  if (bounds !== null)
    w.require(`(b=${w.use(roomAfter)}(${value.code},b,${w.use(bounds)},${w.settings.isPlain},0))>=0`);
  return value;
}

/** Describes the list or map in the variable `code`, which the program has made of `parts`. */
export function built(w: Reader, kind: "list" | "map", code: string, parts: Value[]): Value {
  const value = merged(code, parts);
  return bounded(w, { ...value, kind, levels: (value.levels ?? 0) + 1, isBuilt: true });
}

/** Makes a list of the values that `fill` comes to `add`. It is quicker if their `count` is known. */
export function collect(w: Reader, fill: (add: (element: Value) => void) => void, count?: string): Value {
  if (count) w.charge(count);
  const [list, at, elements] = [w.variable(count ? `new Array(${count})` : "[]"), w.variable("0"), [] as Value[]];
  fill((element) => {
    elements.push(element);
    w.emit(count ? `${list}[${at}++]=${element.code};` : `${list}.push(${element.code});`);
  });
  return built(w, "list", list, elements);
}

/** Gives `value` as a result, or gives up if the module would refuse it or change it. */
export function release(w: Reader, value: Value): Value {
  if (value.isReleased || (w.settings.isPlain && value.isHosts)) return { ...value, isReleased: true };
  if (value.isBuilt && value.kind === "list" && value.levels === 1) {
    return collect(w, (add) => w.elements(value, (element) => add(release(w, element))), `${value.code}.length`);
  }
  // The engine reads a negative zero as the int 0, and the code gives up before it would compute one.
  const scalars = { ...ANY_SCALAR, number: (number: Value) => ({ ...number, code: w.variable(`${number.code}+0`) }) };
  if (value.kind && value.kind in scalars) return { ...w.cases(value, scalars), isReleased: true };
  const result = w.first((give) => {
    w.when(`typeof ${value.code}==="object"&&${value.code}!==null`, () => {
      // The module makes a copy for each place, so that to change one does not change another.
      if (value.isShared && value.levels) return w.jump(FAIL);
      if (!w.settings.isPlain || value.levels) weigh(w, value);
      else w.require(`Array.isArray(${value.code})||Object.getPrototypeOf(${value.code})===Object.prototype`);
      w.note(value.code, "null", "true");
      give(value);
    });
    give(w.cases(value, scalars));
  });
  return { ...result, isReleased: true };
}
