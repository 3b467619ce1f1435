// These public types describe plain data.

/* eslint-disable @typescript-eslint/no-explicit-any -- What an expression takes and gives is known only to its author. */

export type Dialect = "flow" | "flow-core" | "lemonade" | "algal" | "lwir" | "pyconveyor" | "github";

/** `expr` gives a value, `condition` a boolean, `template` a value with its strings resolved, and `text` a string. */
export type Mode = "expr" | "condition" | "template" | "text";

/** A type expression such as `list[string]`, or a JSON Schema. */
export type Type = string | boolean | object;

/** Start and end, as indexes into a string. */
export type Span = [start: number, end: number];

export interface Limits {
  fuel?: number;
  expression_bytes?: number;
  nesting?: number;
  document_bytes?: number;
  document_nodes?: number;
  depth?: number;
  result_bytes?: number;
  pattern_bytes?: number;
  compiled_pattern_bytes?: number;
  run_fuel?: number;
  run_bytes?: number;
  tasks?: number;
}

/** Takes a filter's input, then its arguments. Giving `undefined` is a miss that `default` can catch. */
export type Callback = (input: any, ...args: any[]) => unknown;

/** An extension filter with a signature and a price. Its input, arguments and result are converted to their types. */
export interface Filter {
  call: Callback;
  /** `json` unless given. */
  input?: Type;
  /** None unless given. */
  args?: readonly Type[];
  /** `json` unless given. */
  returns?: Type;
  /** For each call; 10 unless given. */
  fuel?: number;
}

/** Filters by names such as `acme.slug`. A bare function takes as many arguments as its `length` tells. */
export type Functions = Readonly<Record<string, Callback | Filter>>;

export interface ReadOptions {
  /**
   * Gives what to read in place of a value that has no counterpart, such as a `Map`, or of an instance that has private
   * state or getters. To give `undefined` leaves the value as it is.
   */
  default?: (value: any) => unknown;
}

export interface CompileOptions extends ReadOptions {
  /** `flow` unless given. */
  dialect?: Dialect;
  /** `expr` unless given. */
  mode?: Mode;
  /** The roots and their types. Their values are converted to these, and no other root may be read. */
  types?: Readonly<Record<string, Type>>;
  /** The type that each result is converted to. */
  returns?: Type;
  functions?: Functions;
  /** The limits to change. */
  limits?: Limits;
  /**
   * Promises that every context is plain JSON: it has no getters, no properties that are not enumerable, and no values
   * that JSON lacks. A hot program then runs several times as fast.
   */
  plainData?: boolean;
  /**
   * When the program becomes a JavaScript function: once it is `hot`, at its first run, or never. Unless given, it is
   * `hot` on a server and `never` in a browser.
   */
  generateCode?: "hot" | "always" | "never";
}

export interface RunOptions {
  /** The budget of this call. */
  fuel?: number | null;
}

export interface Outcome<T = unknown> {
  value: T;
  /** The fuel burned. */
  fuel: number;
}

/** An edit of the source that mends a fault. */
export interface Fix {
  span: Span;
  replacement: string;
  /** Set if it is only a guess at what was meant, such as the nearest name. */
  guess?: true;
}

/** What is legal in a source but probably not what its author meant. */
export interface Warning {
  code: string;
  message: string;
  /** The string that `span` lies in; for a template, the one at `path`. */
  source: string;
  span: Span;
  path?: string;
  help?: string[];
  fix?: Fix;
}

/** One run, with secrets masked. */
export interface Explanation {
  /** One line, with the part that decided. */
  summary: string;
  /** The summary over a tree of all the parts. */
  text: string;
  /** The start of the result's text. */
  value?: string;
  error?: import("./errors.js").Facts;
  /** Left out if it could tell the size of a secret. */
  fuel?: number;
  parts: ExplanationPart[];
}

/** A sub-expression with the start of its value's text, or a note on what was left out. */
export interface ExplanationPart {
  status: "value" | "secret" | "missing" | "failed" | "not_evaluated" | "hidden" | "omitted";
  source?: string;
  value?: string;
  /** The index of the element that a loop's body ran for. */
  iteration?: number;
  /** Where the string stands in a template. */
  path?: string;
  /** How many parts were `omitted`. */
  count?: number;
  parts?: ExplanationPart[];
}
