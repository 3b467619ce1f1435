// A `Writer` collects the statements of one function, and knows what has been tested on the way to each.
//
// No text of a program reaches the code but through `literal`. Every name in the code is made here. The function has
// the context in `c` and what is sure to be left of the fuel in `f`, and gives up by leaving the block `fail`.

import type { Plan } from "./plan.js";
import type { Cell } from "./reads.js";
import { isMap } from "./runtime.js";

export type Kind = "null" | "boolean" | "number" | "string" | "list" | "map";

/** What is known of a value while the code is written. */
export interface Value {
  /** A variable or a literal. */
  code: string;
  /** Its kind, if that has been tested. Any other value may be anything that the host has. */
  kind?: Kind;
  /**
   * A test that passes only if the engine would hold it as an int. Without one it is an int if it is whole, as the
   * host's numbers are. A list or a map has one if any of its numbers does.
   */
  isInt?: string;
  /** It has at most this many levels of lists and maps that the program has built. */
  levels?: number;
  /** Whether it is itself such a list or map. */
  isBuilt?: boolean;
  /** Whether one of those may have been reached by a name, and so may stand in several places. */
  isShared?: boolean;
  /** Whether it is a part of the context. */
  isHosts?: boolean;
  /** Where the trail keeps it, if it is an element in a loop or a member of one. */
  cell?: Cell;
  /** Whether all of it is fit to be returned. */
  isReleased?: boolean;
}

/** The end of a block, with what is known on every way there. */
export interface Label {
  name: string;
  known?: unknown[];
}

export interface Settings {
  /** Whether the host has said that its data is plain JSON. */
  isPlain: boolean;
  /** Whether the option `default` may put another value in the place of an unusual one. */
  hasHook: boolean;
}

/** A statement is a function if it depends on code that comes later. */
export type Statement = string | (() => string);

export const FAIL: Label = { name: "fail" };

export function literal(value: string | number | boolean | null): string {
  return typeof value === "number" ? `(${value})` : JSON.stringify(value);
}

/** Describes a value that may be any of `values`, or be made of them. */
export function merged(code: string, values: Value[]): Value {
  return {
    code,
    isInt: values.some(({ isInt }) => isInt) ? "false" : undefined,
    levels: Math.max(0, ...values.map(({ levels = 0 }) => levels)),
    isShared: values.some(({ isShared, levels }) => isShared && levels),
    isReleased: values.every(({ isReleased }) => isReleased),
  };
}

/** Describes an element of a list, or a value of a map. */
export function partOf({ isInt, levels, isShared, isHosts }: Value, code: string): Value {
  return { code, isShared, isHosts, isInt: isInt && "false", levels: levels && levels - 1 };
}

export function isInt(number: Value): string {
  return number.isInt ?? `Number.isSafeInteger(${number.code})`;
}

export class Writer {
  readonly statements: Statement[] = [];
  /** The values that the code knows as `h0`, `h1` and so on. */
  readonly imports: unknown[] = [];
  /** The things that have surely been done whenever this point is reached. */
  known: unknown[] = [];
  /** Where a miss goes. */
  onMiss = FAIL;
  /** The number of loops around this point. */
  loops = 0;
  #names = 0;

  constructor(
    readonly plan: Plan,
    readonly settings: Settings,
  ) {}

  name(): string {
    return `v${this.#names++}`;
  }

  use(value: unknown): string {
    if (!this.imports.includes(value)) this.imports.push(value);
    return `h${this.imports.indexOf(value)}`;
  }

  /** A long string is imported, since the code may name it many times. */
  constant(value: string | number | boolean | null): string {
    return typeof value === "string" && value.length > 256 ? this.use(value) : literal(value);
  }

  emit(statement: Statement): void {
    this.statements.push(statement);
  }

  variable(code: string): string {
    const name = this.name();
    this.emit(`var ${name}=${code};`);
    return name;
  }

  value(kind: Kind, code: string): Value {
    return { code: this.variable(code), kind };
  }

  /** Calls a function that gives `undefined` to give up. */
  call(helper: unknown, ...operands: string[]): string {
    const result = this.variable(`${this.use(helper)}(${operands})`);
    this.require(`${result}!==undefined`);
    return result;
  }

  require(test: string): void {
    this.emit(`if(!(${test}))break fail;`);
  }

  charge(fuel: string | number): void {
    this.require(`(f-=${fuel})>=0`);
  }

  jump(label: Label, test = "true"): void {
    if (label !== FAIL) label.known = label.known?.filter((fact) => this.known.includes(fact)) ?? this.known;
    this.emit(`if(${test})break ${label.name};`);
  }

  /** Writes the statements of `body` after `head`, such as that of an `if`. They may or may not be run. */
  under(head: Statement, body: () => void): void {
    const { known } = this;
    this.emit(head);
    this.emit("{");
    body();
    this.emit("}");
    this.known = known;
  }

  when(test: string, body: () => void): void {
    this.under(`if(${test})`, body);
  }

  /** Writes a block that is left only by a jump. To reach its end is to give up. */
  block(body: (end: Label) => void): void {
    const end: Label = { name: this.name() };
    this.under(`${end.name}:`, () => {
      body(end);
      this.jump(FAIL);
    });
    this.known = end.known ?? this.known;
  }

  /** Gives the first value that `body` comes to `give`, which may depend on a test. */
  first(body: (give: (value: Value, test?: string) => void) => void): Value {
    const [result, given] = [this.variable("null"), [] as Value[]];
    this.block((end) =>
      body((value, test = "true") => {
        given.push(value);
        this.when(test, () => {
          this.emit(`${result}=${value.code};`);
          this.jump(end);
        });
      }),
    );
    const kind = given.every((value) => value.kind === given[0].kind) ? given[0]?.kind : undefined;
    return { ...merged(result, given), kind };
  }

  /** Goes on after `body` also if that misses. */
  rescue(body: () => void): void {
    const outer = this.onMiss;
    this.block((end) => {
      this.onMiss = end;
      body();
      this.jump(end);
    });
    this.onMiss = outer;
  }

  /** Gives up unless `value` is of `kind`. It pays for a string, of which a code unit may be three bytes. */
  need(value: Value, kind: Kind): Value {
    if (value.kind !== kind) this.require(this.#test(value, kind));
    return this.#narrowed(value, kind);
  }

  /** Gives what the handler for the kind of `value` gives, and gives up if there is none. */
  cases(value: Value, handlers: { [kind in Kind]?: (value: Value) => Value }): Value {
    const handler = value.kind && handlers[value.kind];
    if (handler) return handler(this.#narrowed(value, value.kind as Kind));
    return this.first((give) => {
      for (const [kind, handle] of value.kind ? [] : Object.entries(handlers)) {
        this.when(this.#test(value, kind as Kind), () => give(handle(this.#narrowed(value, kind as Kind))));
      }
    });
  }

  #test({ code }: Value, kind: Kind): string {
    if (kind === "null") return `${code}===null`;
    if (kind === "map" && this.settings.isPlain)
      return `typeof ${code}==="object"&&${code}!==null&&!Array.isArray(${code})`;
    if (kind === "map") return `${this.use(isMap)}(${code})`;
    if (kind === "list" && this.settings.isPlain) return `Array.isArray(${code})`;
    // A proxy may give anything as its length.
    if (kind === "list")
      return `Array.isArray(${code})&&${code}.toJSON===undefined&&${code}.length>>>0===${code}.length`;
    return `typeof ${code}==="${kind}"${kind === "number" ? `&&${code}-${code}===0` : ""}`;
  }

  #narrowed(value: Value, kind: Kind): Value {
    if (kind === "string") {
      this.charge(`3*${value.code}.length`);
      if (value.kind !== kind && !this.settings.isPlain) this.require(`${value.code}.isWellFormed()`);
    }
    return kind === "string" || kind === "boolean" || kind === "null" ? { code: value.code, kind } : { ...value, kind };
  }
}
