// These functions give completion and hover in sources and workflow files that may be half written, and a language's reference.

import { command, commandIn } from "./calls.js";
import { type Context, contextArguments } from "./context.js";
import { divide } from "./filters.js";
import { CHECK_OPTIONS, COMPILE_OPTIONS, only } from "./options.js";
import type { CompileOptions, Fix, Span } from "./types.js";
import type { CheckOptions } from "./workflow.js";

export interface AssistOptions extends CompileOptions {
  /** A sample, as an object or as YAML or JSON text. Each root that `types` lacks gets the type of its value here. */
  context?: object | string | Context;
}

/** A name, and what it stands for. */
export interface Hover {
  span: Span;
  label: string;
  kind: "root" | "variable" | "field" | "step" | "member" | "filter" | "function" | "keyword";
  /** Its type, or its signatures with a line for each. */
  detail: string;
  /** What it does, in Markdown. It is empty for data. */
  documentation: string;
}

/** Something that may stand at a place. To choose it, replace `span` by `insert`. */
export interface Completion extends Hover {
  insert: string;
}

/** An error or a warning. Its spans index the text that it is in. */
export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  help: string[];
  span: Span;
  fix?: Fix;
}

/** @internal A text that the module can read. A lone surrogate becomes U+FFFD, so no offset changes. */
export function readable(text: string): string {
  return typeof text === "string" ? text.toWellFormed() : text;
}

function inSource(name: string, source: string, offset: number, options: AssistOptions): unknown {
  const { context, ...compiling } = only(options, [...COMPILE_OPTIONS, "context"]);
  const sample = contextArguments(typeof context === "string" ? readable(context) : context);
  const [frame, mode, settings, filters] = divide(compiling);
  return commandIn(frame, name, readable(source), mode, settings, filters, ...sample, offset);
}

function inFile(name: string, file: string, offset: number, options: CheckOptions): unknown {
  const { dialect, host, files, limits } = only(options, CHECK_OPTIONS);
  return command(name, readable(file), dialect, [host, files], limits, offset);
}

/** All that may stand at `offset`, the likeliest first. A template, or an `algal` program, is given as its text. */
export function complete(source: string, offset: number, options: AssistOptions = {}): Completion[] {
  return inSource("complete", source, offset, options) as Completion[];
}

/** What the name at `offset` stands for. */
export function hover(source: string, offset: number, options: AssistOptions = {}): Hover | null {
  return inSource("hover", source, offset, options) as Hover | null;
}

/** The errors of `source`, or else its warnings, among them the names that the sample `context` lacks. It runs nothing. */
export function lint(source: string, options: AssistOptions = {}): Problem[] {
  return inSource("lint", source, 0, options) as Problem[];
}

/** All that may stand at `offset` in a workflow file: as a key, in an expression, or where a step is named. */
export function completeFile(file: string, offset: number, options: CheckOptions = {}): Completion[] {
  return inFile("completeFile", file, offset, options) as Completion[];
}

/** The keys that may stand at `offset` in a scenario. They include the inputs and steps of `workflow`, unless it has errors. */
export function completeScenario(
  workflow: string,
  scenario: string,
  offset: number,
  options: CheckOptions = {},
): Completion[] {
  const { dialect, host, files, limits } = only(options, CHECK_OPTIONS);
  return command(
    "completeScenario",
    readable(workflow),
    dialect,
    [host, files],
    limits,
    readable(scenario),
    offset,
  ) as Completion[];
}

/** What the name at `offset` in a workflow file stands for. */
export function hoverFile(file: string, offset: number, options: CheckOptions = {}): Hover | null {
  return inFile("hoverFile", file, offset, options) as Hover | null;
}

/** The whole language as Markdown, for a model's prompt. The `types`, `returns` and `functions` are listed after it. */
export function reference(options: CompileOptions = {}): string {
  const [frame, mode, settings, filters] = divide(only(options, COMPILE_OPTIONS));
  return commandIn(frame, "reference", "", mode, settings, filters) as string;
}
