// These functions run texts as they stand in an editor. A fault in a text is reported with its place, never thrown.

import { type Problem, readable } from "./assist.js";
import { command, commandIn } from "./calls.js";
import { declare, divide } from "./filters.js";
import { CHECK_OPTIONS, COMPILE_OPTIONS, only } from "./options.js";
import { serializable } from "./serializable.js";
import type { CompileOptions, Dialect, Explanation, Span } from "./types.js";
import type { CheckOptions, Report, StartOptions, StepReport } from "./workflow.js";

export interface DialectInfo {
  name: Dialect;
  /** Whether its programs are JSON values, and not strings. Such a dialect has no templates or texts. */
  hasJsonPrograms: boolean;
}

/** Every dialect of the engine, for an editor to offer. */
export function dialects(): DialectInfo[] {
  return command("dialects") as DialectInfo[];
}

export interface PreviewOptions extends CompileOptions {
  /** The paths that the explanation masks, besides the roots `secrets` and `env`. With `false`, not even those are masked. */
  secrets?: readonly string[] | false;
}

export interface Preview {
  problems: { source: Problem[]; context: Problem[] };
  /** Indented JSON, a template in its own format, or plain text, with the type of that value. Nothing in it is masked. */
  result?: { text: string; type: string };
  /** There if the source ran, even if it failed. So is `explanation`. */
  fuel?: number;
  explanation?: Omit<Explanation, "error">;
}

export type DryRunOptions = CheckOptions &
  Pick<PreviewOptions, "secrets"> &
  Pick<StartOptions, "explain"> &
  Pick<CompileOptions, "functions" | "default">;

/** A workflow as one run left it. */
export interface Graph {
  /** In `runs`, every item, round, attempt and visit counts. */
  steps: { id: string; status: StepReport["status"]; runs: number }[];
  /** `jumps` are the conditions or keys by which a run jumps along a way, and `taken` tells whether this one went there. */
  ways: { from: string; to: string; jumps: string[]; taken: boolean }[];
}

/** A place where a run is not as its scenario expects. */
export interface Difference {
  /** Below `expect`. */
  path: string;
  expected: string;
  actual: string;
  /** In the scenario. */
  span: Span;
}

export interface DryRun {
  /** The workflow's are its findings, and the error of an expression that failed the run. */
  problems: { workflow: Problem[]; scenario: Problem[] };
  /** What the workflow was read as, unless none was given and its content tells none. */
  dialect?: Dialect;
  /** There unless a problem kept the run from starting. So are `texts` and `graph`. */
  report?: Report;
  /** The report's output and the parameters of each of its steps as YAML, which keeps the order of keys. Null is empty. */
  texts?: { output: string; params: string[] };
  graph?: Graph;
  /** There if the run ended and the scenario has an `expect`. */
  differences?: Difference[];
}

/** Runs and explains `source`. The context and a template are YAML or JSON text, and an `algal` program JSON text. */
export function preview(source: string, context = "", options: PreviewOptions = {}): Preview {
  const { secrets = [], ...compiling } = only(options, [...COMPILE_OPTIONS, "secrets"]);
  const [frame, mode, settings, filters] = divide(compiling);
  return commandIn(frame, "preview", readable(source), mode, settings, filters, readable(context), secrets) as Preview;
}

/** Walks through a workflow file on the results that a scenario gives, as `flowexpr dry-run` does. */
export function dryRun(workflow: string, scenario: string, options: DryRunOptions = {}): DryRun {
  const {
    dialect,
    host,
    files,
    limits,
    secrets = [],
    explain = false,
    functions,
    default: hook,
  } = only(options, [...CHECK_OPTIONS, "secrets", "explain", "functions", "default"]);
  const [frame, filters] = declare(functions, hook);
  const played = commandIn(
    frame,
    "dryRun",
    readable(workflow),
    dialect,
    [host, files],
    limits,
    readable(scenario),
    secrets,
    explain,
    filters,
  ) as DryRun;
  if (played.report !== undefined) serializable(played.report);
  return played;
}

/**
 * A scenario to fill in, as YAML, like that of `flowexpr dry-run --init`. An `algal` organism needs the id of a `cell`.
 *
 * @throws {FlowexprError} for a workflow that has errors.
 */
export function firstScenario(workflow: string, options: CheckOptions & { cell?: string } = {}): string {
  const { dialect, host, files, limits, cell } = only(options, [...CHECK_OPTIONS, "cell"]);
  return command("firstScenario", readable(workflow), dialect, [host, files], limits, cell) as string;
}
