// `check` finds the faults in a workflow file, and `Workflow` and `Run` step through one.

import { byteLengthOf } from "./bytes.js";
import { command, commandIn, release } from "./calls.js";
import { adopt, type Context } from "./context.js";
import { FlowexprError } from "./errors.js";
import { declare } from "./filters.js";
import type { Frame } from "./frame.js";
import { History } from "./history.js";
import { CHECK_OPTIONS, misuse, only } from "./options.js";
import { snapshot } from "./program.js";
import { DATA, CachedId } from "./cache.js";
import { serializable } from "./serializable.js";
import type { Dialect, Explanation, Functions, Limits, ReadOptions, Span } from "./types.js";

const RESUME_OPTIONS = ["roots", "secrets", "explain", "limits", "changed"] as const;

export interface CheckOptions {
  /** The file's format. Unless given, its content decides. */
  dialect?: Dialect;
  /** The text of a host profile, such as `flowexpr.toml`. */
  host?: string;
  /**
   * The texts of the local workflows and actions that a `github` file may use, by their paths from the repository's root.
   * Without it, they are not looked into.
   */
  files?: Readonly<Record<string, string>>;
  /** The limits to change, for the file, its expressions and its runs. They win over those of `host`. */
  limits?: Limits;
}

/** One fault in a workflow file. */
export interface Finding {
  code: string;
  severity: "error" | "warning";
  /** `run` where the format's own system admits the file and fails only later. */
  phase: "check" | "run";
  path: string;
  /** From 1. */
  line: number;
  /** From 1, in code points. */
  column: number;
  /** The offending token in the file's text. */
  span: Span;
  message: string;
  help: string[];
  /** The edit of the file's text that mends it. */
  fix?: {
    span: Span;
    start: { line: number; column: number };
    end: { line: number; column: number };
    replacement: string;
    /** Whether it is no guess, and cannot change the meaning of a file that works. */
    safe: boolean;
  };
}

export interface ResumeOptions {
  /** Other roots that the host supplies, such as `env`. */
  roots?: Readonly<Record<string, unknown>>;
  /** The files that the event of a `github` run has changed, if its triggers filter by them. */
  changed?: readonly string[];
  /** The paths that the report masks, besides the roots `secrets` and `env`. */
  secrets?: readonly string[];
  /** Whether the report tells why each condition held or did not. */
  explain?: boolean;
  /** The limits in which this run differs from its workflow. The others were used when the file was compiled. */
  limits?: Pick<Limits, "fuel" | "run_fuel" | "run_bytes" | "tasks" | "result_bytes">;
}

export interface StartOptions extends ResumeOptions {
  /** Whether the run keeps a journal, for `takeJournal`. */
  journal?: boolean;
}

/** Work for the host. Its `id` is unique in the run, and the same whenever that run is resumed. */
export interface Task {
  id: string;
  step: string;
  /** A large part that several tasks share is the same frozen object in each. */
  params: unknown;
  /** How long to wait before doing it, as between the attempts of a step with `retry`: a text such as `"1m30s"`. */
  delay?: string;
  /** The same in milliseconds, for `setTimeout`. */
  delayMs?: number;
  /** The JSON Schema of the output that the step declares. */
  outputSchema?: unknown;
}

/** Why a step or a run failed, or what a run warns of. */
export interface Fault {
  code: string;
  message: string;
  step?: string;
  /** The local file that `path` lies in, unless that is the workflow itself. */
  file?: string;
  path?: string;
}

export interface StepReport {
  id: string;
  status: "completed" | "skipped" | "failed" | "pending" | "running" | "cancelled";
  params: unknown;
  /** In a `github` run: its status before `continue-on-error`, its outputs, and for a job the values of its legs. */
  outcome?: StepReport["status"];
  output?: unknown;
  matrix?: unknown;
  /** For an attempt, how long the host was to wait before it. */
  delay?: string;
  /** Why it was skipped, or why the run jumped from it to `next`. */
  reason?: string;
  next?: string;
  error?: Fault;
  explanations?: Omit<Explanation, "text">[];
}

/** A run so far, with secrets masked. */
export interface Report {
  /** Only a `github` run is ever skipped, if its event does not start it. */
  status: "running" | "completed" | "failed" | "cancelled" | "skipped";
  /** Why it was skipped, or cancelled by its scenario. */
  reason?: string;
  /** The outputs that a `github` run has read as empty, since nothing gave them. */
  assumed?: string[];
  steps: StepReport[];
  output: unknown;
  error: Fault | null;
  /** What the run met that fails nothing, such as `host-differs`. */
  warnings: Fault[];
}

/** A workflow file has errors. */
export class WorkflowError extends FlowexprError {
  constructor(readonly findings: Finding[]) {
    const errors = findings.filter(({ severity }) => severity === "error");
    const [{ code, line, column, message, help }] = errors;
    const more = errors.length > 1 ? [`and ${errors.length - 1} more in \`findings\``] : [];
    super({ kind: "syntax", code, phase: "check", message: `${line}:${column}: ${message}`, help: [...help, ...more] });
  }

  static {
    this.prototype.name = "WorkflowError";
  }
}

/** A lone surrogate has no UTF-8, so such a file goes as UTF-16 and gets the finding of any undecodable one. */
function content(file: string | Uint8Array): string | Uint8Array {
  if (typeof file !== "string" || file.isWellFormed()) return file;
  return new Uint8Array(Uint16Array.from(`\ufeff${file}`.split(""), (unit) => unit.charCodeAt(0)).buffer);
}

/** The engine counts from after a byte order mark, which a string still has. */
function placed(findings: Finding[], file: string | Uint8Array): Finding[] {
  if (file[0] !== "\ufeff") return findings;
  const moved = <T extends { span: Span }>(part: T): T => ({ ...part, span: [part.span[0] + 1, part.span[1] + 1] });
  return findings.map((finding) => moved(finding.fix ? { ...finding, fix: moved(finding.fix) } : finding));
}

/** The findings in the content of a workflow file. A bad file throws nothing. */
export function check(file: string | Uint8Array, options: CheckOptions = {}): Finding[] {
  const { dialect, host, files, limits } = only(options, CHECK_OPTIONS);
  return placed(command("check", content(file), dialect, [host, files], limits) as Finding[], file);
}

/** A checked and compiled workflow file, which can start any number of runs. */
export class Workflow {
  readonly #frame: Frame;
  readonly #cached: CachedId;

  /** @throws {WorkflowError} for a file with errors. */
  constructor(file: string | Uint8Array, options: CheckOptions & ReadOptions & { functions?: Functions } = {}) {
    const {
      dialect,
      host,
      files,
      limits,
      functions,
      default: hook,
    } = only(options, [...CHECK_OPTIONS, "functions", "default"]);
    const [frame, signatures] = declare(functions, hook);
    const recipe = [
      byteLengthOf(file) >= 0 ? new Uint8Array(file as Uint8Array) : content(file),
      dialect,
      snapshot([host, files]),
      snapshot(limits),
      snapshot(signatures),
    ];
    const make = () => {
      const planned = command("plan", ...recipe) as number | Finding[];
      if (typeof planned === "number") return planned;
      throw new WorkflowError(placed(planned, file));
    };
    this.#frame = frame;
    this.#cached = new CachedId(DATA, make);
  }

  /** The file's format. */
  get dialect(): Dialect {
    return command("dialect", this.#cached.id) as Dialect;
  }

  /**
   * `sha256:` and the digest of the file's content, in which layout and comments do not count. For `lwir` it is the
   * canonical hash, which a file with a number beyond the range of a double lacks.
   */
  get hash(): string | null {
    return command("workflowHash", this.#cached.id) as string | null;
  }

  /** The short id that `lwir` makes of the hash. */
  get versionId(): string | null {
    return command("versionId", this.#cached.id) as string | null;
  }

  /** Begins a run, and takes it as far as it goes without the host. */
  start(inputs: unknown = {}, options: StartOptions = {}): Run {
    const { journal = false, ...others } = only(options, [...RESUME_OPTIONS, "journal"]);
    if (typeof journal !== "boolean") throw misuse("`journal` must be a boolean; to go on from one, call `resume`");
    return this.#begin(journal ? "" : null, inputs, others);
  }

  /**
   * Rebuilds a run from its journal, which it goes on to keep. An empty one gives a new run. Pass again what `start` was
   * given; secrets may have been rotated.
   *
   * @throws {FlowexprError} for a damaged journal, and for one with a result whose task this run does not have with the
   * same parameters.
   */
  resume(journal: string | Uint8Array, inputs: unknown = {}, options: ResumeOptions = {}): Run {
    const content = typeof journal === "string" ? journal.toWellFormed() : journal;
    if (content == null) throw misuse("a journal must be a string or a Uint8Array");
    return this.#begin(content, inputs, only(options, RESUME_OPTIONS));
  }

  #begin(journal: string | Uint8Array | null, inputs: unknown, options: ResumeOptions): Run {
    const { roots = {}, secrets = [], explain = false, limits, changed } = options;
    const start = () => this.#ask("start", inputs, roots, secrets, explain, limits, changed, journal) as number;
    // The run keeps its last argument, and a closure would keep the caller's inputs with it.
    return new Run(this.#frame, start, this.#ask.bind(this, "startAgain"));
  }

  #ask(name: string, ...given: unknown[]): unknown {
    return commandIn(this.#frame, name, this.#cached.id, ...given);
  }
}

/** A run in progress. Its state follows from its start and its results alone, so its journal is all that `resume` needs. */
export class Run {
  readonly #frame: Frame;
  readonly #cached: CachedId;
  #history!: History;

  /** @internal */
  constructor(frame: Frame, start: () => number, startAgain: (record: Uint8Array) => unknown) {
    const make = () => {
      const id = start();
      this.#history = History.recorded(startAgain);
      return id;
    };
    this.#frame = frame;
    this.#cached = new CachedId(DATA, make, this.#remake.bind(this));
  }

  /** The tasks that have become ready and are not yet taken. They are independent of each other. */
  takeReady(): Task[] {
    return this.#advance("takeReady") as Task[];
  }

  /** Takes a copy of a task's output, and goes on as far as that allows. */
  finish(taskId: string, output?: unknown): void {
    this.#advance("finish", taskId, output);
  }

  /** Takes the reason why a task failed, and goes on as far as that allows. */
  fail(taskId: string, reason: string): void {
    this.#advance("fail", taskId, reason);
  }

  /** Ends the run if it is still running, and says whether it was. No task is then open. */
  cancel(): boolean {
    return this.#advance("cancel") as boolean;
  }

  /**
   * The text that the journal has gained since this was last called. Append it to what you have stored, as it is, before
   * you start the tasks that have become ready.
   */
  takeJournal(): string {
    return this.#advance("takeJournal") as string;
  }

  /** The line of the resumed journal's last entry, if that was cut short. Its task is open again. */
  get cutShortLine(): number | null {
    return this.#ask("cutShortLine") as number | null;
  }

  get status(): Report["status"] {
    return this.#ask("status") as Report["status"];
  }

  /** The output of a completed run. Nothing in it is masked. */
  get output(): unknown {
    return this.#ask("output");
  }

  /** Why the run failed, with secrets masked. */
  get error(): Fault | null {
    return this.#ask("error") as Fault | null;
  }

  /** What the workflow's expressions see now. Nothing in it is masked. */
  context(): Context {
    return adopt(() => this.#ask("context") as number, contextAfter.bind(undefined, this.#frame, this.#history));
  }

  /**
   * What has happened so far, with secrets masked.
   *
   * @throws {FlowexprError} of kind `limit`, if it is larger than `result_bytes`.
   */
  report(): Report {
    return serializable(this.#ask("report") as Report);
  }

  #ask(name: string): unknown {
    return commandIn(this.#frame, name, this.#cached.id);
  }

  #remake(): number {
    return replay(this.#frame, this.#history);
  }

  #advance(name: string, ...given: unknown[]): unknown {
    return this.#cached.change((id) => {
      const reply = commandIn(this.#frame, name, id, ...given);
      this.#history = this.#history.extended();
      return reply;
    });
  }
}

/** The id of a new run that has had `history`. */
function replay(frame: Frame, history: History): number {
  return history.remake((id, record) => commandIn(frame, "advanceAgain", id, record));
}

/** The id of a new context, which is that of a run after `history`. */
function contextAfter(frame: Frame, history: History): number {
  const run = replay(frame, history);
  const context = command("context", run) as number;
  release(run);
  return context;
}
