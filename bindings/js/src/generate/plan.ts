// The shape of a plan. The engine writes it in `tools/portable.rs`, and `ir/portable.rs` says what each name promises.

import type { Bounds } from "../bounds.js";

/** What counts as true: only `true`, what JavaScript takes for true, or that without empty lists and maps. */
export type Truth = "bools" | "javascript" | "emptiness";

/** The words for null, false and true in a text, and how much else is written as JavaScript writes it. */
export type Style = [string | null, string, string, likeness: "ints" | "fractions" | "numbers" | "json"];

export type Key = [name: string | null, index: number | null];

export type Absence = "Unknown" | "Miss" | "Null" | "NullInAnyCase";

/** The scalars that a declared type takes as they are, or as a float if it `widens`. */
export type Declared = [
  takesNull: boolean,
  bools: boolean,
  ints: boolean,
  floats: boolean,
  strings: boolean,
  widens: boolean,
  ...members: string[],
];

export type Path = ["path", slot: number, keys: Key[], absence: Absence, declared: Declared | null];

export type Call = [
  "call",
  operands: Node[],
  name: string,
  /** The slot of the first name that it binds. */
  slot: number,
  fuelForEachElement: number,
  givesFloats: boolean,
  /** Whether it pays for the size of a list or a map that it compares with null. */
  paysBySize: boolean,
];

export type Node =
  | ["constant", value: string | number | boolean | null, isWholeFloat: boolean]
  | Path
  | Call
  | ["logic", parts: Node[], truth: Truth, settledBy: boolean, isEager: boolean, givesOperand: boolean]
  | ["choice", testsAndValues: Node[], truth: Truth]
  | ["list", items: Node[]]
  | ["map", values: Node[], keys: string[]]
  | ["text", holes: Node[], literals: string[], style: Style];

export interface Plan {
  tree: Node;
  /** The most fuel that the tree burns apart from its data. */
  fuel: number;
  budget: number;
  resultBytes: number;
  truth: Truth;
  json: Style;
  /** Whether every number is a double, so that an int and a float cannot be told apart. */
  hasOnlyDoubles: boolean;
  /** The bounds of the dialect's contract, and the roots that it asks of every context. */
  bounds: Bounds | null;
  required: string[];
}
