import { command } from "./calls.js";
import type { Fix, Span } from "./types.js";

/** The sort of fault, which is the same in every dialect. */
export type ErrorKind =
  | "syntax"
  | "forbidden"
  | "unknown_name"
  | "unknown_function"
  | "arity"
  | "missing"
  | "not_ready"
  | "type"
  | "argument"
  | "div_zero"
  | "overflow"
  | "limit"
  | "fuel";

/** An error as data. It names paths, keys and types, never values from the context. */
export interface Facts {
  kind: ErrorKind;
  /** The dialect's own name for the fault, if it has one. */
  code?: string;
  /** `check` if the source is at fault whatever the data. */
  phase: "check" | "run";
  message: string;
  /** The string that `span` lies in; for a template, the one at `path`. */
  source?: string;
  span?: Span;
  path?: string;
  help?: string[];
  fix?: Fix;
  details?: Record<string, unknown>;
  /** The further faults that compiling found in the same source. */
  others?: Facts[];
  /** An algal consumer's name for the fault. */
  failure?: string;
  /** The fuel burned, if the error is from `Program.run`. */
  fuel?: number;
}

/* eslint-disable @typescript-eslint/no-empty-object-type, @typescript-eslint/no-unsafe-declaration-merging --
   This gives the class the fields of the facts, which its constructor assigns. */
export interface FlowexprError extends Facts {}

/** Why a source does not compile, or has no value. Its `cause` is what a filter or a getter threw, if one did. */
export class FlowexprError extends Error {
  readonly #facts: Facts;

  constructor(facts: Facts, options?: { cause?: unknown }) {
    const { message, ...fields } = facts;
    super((facts.path === undefined ? "" : `${facts.path}: `) + [message, ...(facts.help ?? [])].join("; "), options);
    Object.assign(this, fields);
    this.#facts = facts;
  }

  static {
    this.prototype.name = "FlowexprError";
  }

  /** The message over the source, with the span underlined, and then the same for each of the `others`. */
  render(): string {
    return [this.#facts, ...(this.#facts.others ?? [])].map((facts) => command("render", facts) as string).join("\n");
  }

  toJSON(): Facts {
    return { ...this.#facts, ...(this.fuel === undefined ? {} : { fuel: this.fuel }) };
  }
}
