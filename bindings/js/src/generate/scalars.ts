// These are the operations on strings and numbers that generated code leaves to a function.

import { hasInAnyCase } from "./runtime.js";

/** `int` is a number that must be, or that is, an int, and `float` a result that is a float even if it is whole. */
export type Operand = "string" | "number" | "int";
export type Result = Operand | "float" | "boolean" | "list";

/** The kind of every argument, the kind of the result, and the function, which gives `undefined` to give up. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- The code that calls it has tested the operands.
export type Overload = [Operand, Result, (...operands: any[]) => unknown];

const SURROGATE = /[\ud800-\udfff]/;
const NOT_ASCII = /[^\0-\x7f]/;
/** Outside these ranges, a version of Unicode other than the engine's may give a character another case. */
const UNSETTLED_CASE = /[^\0-\u017f\u0400-\u045f\u2010-\u20ff\u3000-\u9fff]/;

/** Whether `pattern` is in `text`. It matches no ASCII, and on a short text a loop is quicker than it. */
function has(pattern: RegExp, text: string): boolean {
  let bits = text.length > 16 ? 128 : 0;
  if (bits === 0) for (let at = 0; at < text.length; at++) bits |= text.charCodeAt(at);
  return bits > 127 && pattern.test(text);
}

/** JavaScript may search in quadratic time, which a short needle keeps harmless. */
const isNeedle = (part: string) => part.length <= 256;

export const hasPart = (text: string, part: string) => (isNeedle(part) ? text.includes(part) : undefined);

export const codePoints = (text: string) => (has(SURROGATE, text) ? [...text].length : text.length);

export function hasPartInAnyCase(text: string, part: string): boolean | undefined {
  // The lower case of these two letters is ASCII.
  if (has(NOT_ASCII, part) || /[\u0130\u212a]/.test(text)) return undefined;
  return hasPart(text.toLowerCase(), part.toLowerCase());
}

function trim(text: string): string | undefined {
  const isSpace = (at: number) => text.charCodeAt(at) === 32 || (text.charCodeAt(at) - 9) >>> 0 < 5;
  const mayBeSpace = (at: number) => text.charCodeAt(at) > 127 && /[\s\x85]/.test(text[at]);
  let [start, end] = [0, text.length];
  while (start < end && isSpace(start)) start++;
  while (start < end && isSpace(end - 1)) end--;
  return start < end && (mayBeSpace(start) || mayBeSpace(end - 1)) ? undefined : text.slice(start, end);
}

function split(text: string, separator: string): string[] | undefined {
  if (separator === "" || !isNeedle(separator)) return undefined;
  // This is quicker than `split` on short texts.
  const pieces = [];
  let start = 0;
  for (let end; (end = text.indexOf(separator, start)) >= 0; start = end + separator.length)
    pieces.push(text.slice(start, end));
  pieces.push(text.slice(start));
  return pieces;
}

function replace(text: string, old: string, replacement: string): string | undefined {
  const pieces = split(text, old);
  return pieces && pieces.length * replacement.length < 1 << 22 ? pieces.join(replacement) : undefined;
}

function urlEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** To add zero takes the sign from a negative zero. */
const int = (number: number) => (Number.isSafeInteger(number) ? number + 0 : undefined);

function rounded(number: number, digits?: number): number | undefined {
  if (digits === undefined) return Math.abs(number % 1) === 0.5 ? undefined : int(Math.round(number));
  const scale = [1, 10, 100, 1e3, 1e4, 1e5, 1e6][digits];
  const scaled = Math.abs(number) * scale + 0.5;
  const isClear = scaled < 1e12 && scaled % 1 > 0.001 && scaled % 1 < 0.999;
  return isClear ? (Math.sign(number) * Math.floor(scaled)) / scale + 0 : undefined;
}

/** Each operation has an overload for each kind of input that it takes. */
export const SCALARS: Record<string, { string?: Overload; number?: Overload }> = {
  Abs: { number: ["number", "number", Math.abs] },
  Floor: { number: ["number", "int", (number) => int(Math.floor(number))] },
  Ceil: { number: ["number", "int", (number) => int(Math.ceil(number))] },
  Round: { number: ["int", "int", rounded] },
  RoundToDigits: { number: ["int", "float", rounded] },
  Fixed: { number: ["int", "string", (number, digits) => rounded(number, digits)?.toFixed(digits)] },
  Clamp: {
    number: ["number", "number", (it, low, high) => (low > high ? undefined : it < low ? low : it > high ? high : it)],
  },
  Least: { number: ["number", "number", Math.min] },
  Greatest: { number: ["number", "number", Math.max] },
  Int: {
    number: ["number", "int", (number) => int(Math.trunc(number))],
    string: ["string", "int", (text) => (/^[+-]?\d+$/.test(text) ? int(Number(text)) : undefined)],
  },
  Float: {
    number: ["number", "float", Number],
    string: ["string", "float", (text) => (/^(?!-0)-?\d{1,15}(\.\d{1,15})?$/.test(text) ? Number(text) : undefined)],
  },
  ScalarJson: { number: ["number", "string", (number) => `${number}`] },
  KeepText: { string: ["string", "string", String] },
  TextUnits: { string: ["string", "int", (text) => text.length] },
  HasPart: { string: ["string", "boolean", hasPart] },
  Prefix: { string: ["string", "boolean", (text, part) => text.startsWith(part)] },
  Suffix: { string: ["string", "boolean", (text, part) => text.endsWith(part)] },
  LoosePrefix: { string: ["string", "boolean", (text, part) => hasInAnyCase(text, part, 0)] },
  LooseSuffix: { string: ["string", "boolean", (text, part) => hasInAnyCase(text, part, text.length - part.length)] },
  Upper: { string: ["string", "string", (text) => (has(UNSETTLED_CASE, text) ? undefined : text.toUpperCase())] },
  Lower: { string: ["string", "string", (text) => (has(UNSETTLED_CASE, text) ? undefined : text.toLowerCase())] },
  AsciiUpper: { string: ["string", "string", (text) => (has(NOT_ASCII, text) ? undefined : text.toUpperCase())] },
  AsciiLower: { string: ["string", "string", (text) => (has(NOT_ASCII, text) ? undefined : text.toLowerCase())] },
  Trim: { string: ["string", "string", trim] },
  StripPrefix: {
    string: ["string", "string", (text, part) => (text.startsWith(part) ? text.slice(part.length) : text)],
  },
  StripSuffix: {
    string: [
      "string",
      "string",
      (text, part) => (text.endsWith(part) ? text.slice(0, text.length - part.length) : text),
    ],
  },
  Split: { string: ["string", "list", split] },
  Replace: { string: ["string", "string", replace] },
  UrlEncode: { string: ["string", "string", urlEncode] },
};

export function sliceText(text: string, start: number, end = text.length): string {
  // Only what comes before the end matters, unless a position counts from the end of the text.
  const counted = start >= 0 && end >= 0 ? text.slice(0, end) : text;
  return has(SURROGATE, counted) ? [...text].slice(start, end).join("") : counted.slice(start, end);
}
