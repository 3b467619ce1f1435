// This file has algal's two requests, the consumers in which its contract puts a program, and the digest of a program.

import { command, commandIn } from "./calls.js";
import { contextArguments, type Input } from "./context.js";
import { type Facts, FlowexprError } from "./errors.js";
import type { Frame } from "./frame.js";
import { only, readingFrame } from "./options.js";
import { snapshot } from "./program.js";
import { PROGRAMS, CachedId } from "./cache.js";
import type { ReadOptions } from "./types.js";

export interface ConsumerOptions extends ReadOptions {
  /** The names that a `cell` or a `recall` reads. */
  inputs?: readonly string[];
  /** The contract that a cell's result must keep. */
  output?: object;
}

/** One run: its value, or an error with the consumer's name for it as `failure`, and the work to bill either way. */
export type Activation = { work: number } & (
  { value: unknown; error?: undefined } | { value?: undefined; error: FlowexprError }
);

/** The program in an envelope, admitted for one kind of use. */
export class Consumer {
  readonly #frame: Frame;
  readonly #cached: CachedId;

  /** @throws {FlowexprError} whose `failure` is the consumer's name for the fault. */
  constructor(kind: "cell" | "recall" | "guard" | "scorer" | "axis", envelope: object, options: ConsumerOptions = {}) {
    const { inputs = [], output, ...reading } = only(options, ["inputs", "output", "default"]);
    this.#frame = readingFrame(reading);
    const recipe = [envelope, kind, inputs, output].map(snapshot);
    const make = () => {
      const admitted = command("admit", ...recipe) as number | Facts;
      if (typeof admitted === "number") return admitted;
      throw new FlowexprError(admitted);
    };
    this.#cached = new CachedId(PROGRAMS, make);
  }

  /** Runs on the values of the consumer's names. */
  activate(env: Input): Activation {
    const reply = commandIn(this.#frame, "activate", this.#cached.id, ...contextArguments(env));
    const { value, error, work } = reply as { value?: unknown; error?: Facts; work: number };
    return error === undefined ? { value, work } : { error: new FlowexprError(error), work };
  }
}

/** `sha256:` and the digest of the canonical text of `program`, so neither spacing nor key order changes it. */
export function digest(program: unknown, options: ReadOptions = {}): string {
  return commandIn(readingFrame(options), "digest", program) as string;
}

/** A fault as the contract writes it: its code, such as `EXPR_TYPE`, beside its details. */
export interface Fault {
  code: string;
  [detail: string]: string | number;
}

export interface EvaluateRequest {
  program: unknown;
  /** The values of the names that the program reads. */
  env?: object;
  /** The budget, a whole number up to 1,000,000. The default is 10,000. */
  fuel?: number;
}

/** The value or the fault, and the fuel burned either way. */
export type EvaluateResponse = { ok: true; value: unknown; fuel: number } | { ok: false; err: Fault; fuel: number };

export interface CheckRequest {
  program: unknown;
  /** The names that the program may read. */
  names?: readonly string[];
}

export type CheckResponse = { ok: true } | { ok: false; err: Fault };

/**
 * Answers algal's evaluate request. A fault is part of the response, and JSON text is answered with canonical text.
 * Programs stay compiled, in at most 16 MiB.
 */
export function evaluate(request: string): string;
export function evaluate(request: EvaluateRequest, options?: ReadOptions): EvaluateResponse;
export function evaluate(request: EvaluateRequest | string, options: ReadOptions = {}): unknown {
  return commandIn(readingFrame(options), "evaluateRequest", request);
}

/** Answers algal's check request, which evaluates nothing. It takes the same forms as `evaluate`. */
export function check(request: string): string;
export function check(request: CheckRequest, options?: ReadOptions): CheckResponse;
export function check(request: CheckRequest | string, options: ReadOptions = {}): unknown {
  return commandIn(readingFrame(options), "checkRequest", request);
}
