import { command, commandIn, run } from "./calls.js";
import { isPlainObject } from "./classes.js";
import { Context, contextArguments, idOf, type Input } from "./context.js";
import { FlowexprError } from "./errors.js";
import { divide } from "./filters.js";
import type { Frame } from "./frame.js";
import type { Host } from "./generate/function.js";
import type { Plan } from "./generate/plan.js";
import { Tier } from "./generate/tier.js";
import { fuelBurned } from "./memory.js";
import { COMPILE_OPTIONS, only, readingFrame } from "./options.js";
import { Form, Want } from "./protocol.js";
import { valuesRead } from "./reading.js";
import { PROGRAMS, CachedId } from "./cache.js";
import type { CompileOptions, Explanation, Outcome, ReadOptions, RunOptions, Type, Warning } from "./types.js";

const NO_ROOTS = {};
const RUN_OPTIONS = ["fuel"] as const;

/** @internal What stands for a program in the module. */
export let cachedIdOf: (program: Program) => CachedId;

/** A compiled expression, condition or template, whose results are of type `T`. `compile` makes one. */
export class Program<T = unknown> {
  readonly #frame: Frame;
  readonly #cached: CachedId;
  readonly #dialect: CompileOptions["dialect"];
  readonly #value: Tier;
  readonly #verdict: Tier;
  readonly #json: Tier;

  /** @internal */
  constructor(source: unknown, options: CompileOptions) {
    const [frame, recipe] = recipeOf(source, options);
    const make = () => command("compile", ...recipe) as number;
    this.#frame = frame;
    this.#dialect = options.dialect;
    this.#value = new Tier(this, Want.Value, options.generateCode);
    this.#verdict = new Tier(this, Want.Verdict, options.generateCode);
    this.#json = new Tier(this, Want.Json, options.generateCode);
    this.#cached = new CachedId(PROGRAMS, make);
  }

  static {
    cachedIdOf = (program) => program.#cached;
  }

  /** The result for `context`. */
  eval(context: Input = NO_ROOTS, options?: RunOptions): T {
    return this.#call(this.#value, context, options) as T;
  }

  /** Whether the result is true, by the dialect's rule. */
  test(context: Input = NO_ROOTS): boolean {
    return this.#call(this.#verdict, context, undefined) as boolean;
  }

  /** The result as JSON text, as the dialect prints it. */
  evalJson(context: Input = NO_ROOTS, options?: RunOptions): string {
    return this.#call(this.#json, context, options) as string;
  }

  /** The result and the fuel burned. An error has that as its `fuel`. Only the module counts fuel exactly. */
  run(context: Input = NO_ROOTS, options?: RunOptions): Outcome<T> {
    const fuel = budgetOf(options, this.#dialect);
    try {
      return { value: this.#run(Want.ValueAndFuel, context, fuel) as T, fuel: fuelBurned() };
    } catch (error) {
      if (error instanceof FlowexprError) error.fuel = fuelBurned();
      throw error;
    }
  }

  /** Runs and tells how it went, also if it failed. The roots `secrets` and `env` are masked, and the paths in `secrets`. */
  explain(context?: Input, options: { secrets?: readonly string[] } = {}): Explanation {
    const { secrets = [] } = only(options, ["secrets"]);
    return commandIn(this.#frame, "explain", this.#cached.id, secrets, ...contextArguments(context)) as Explanation;
  }

  /** The parts of the context that can affect the result, such as `items[*].score`, in sorted order. */
  get reads(): string[] {
    return command("reads", this.#cached.id) as string[];
  }

  /** A type that every result fits, such as `list[string]`. */
  get resultType(): string {
    return command("resultType", this.#cached.id) as string;
  }

  /** What is legal in the source but probably not what its author meant. */
  get warnings(): Warning[] {
    return command("warnings", this.#cached.id) as Warning[];
  }

  /** Runs the code of `tier`, which is generated once that is due, or else the module. */
  #call(tier: Tier, context: Input, options: RunOptions | undefined): unknown {
    if (tier.code === undefined && isObject(context) && tier.isDue()) tier.start(this.#hostFor(tier));
    if (tier.code !== undefined) return tier.code(context, options);
    const before = valuesRead;
    const result = this.#run(tier.want, context, budgetOf(options, this.#dialect));
    tier.heat += (valuesRead - before) | 0;
    return result;
  }

  #hostFor(tier: Tier): Host {
    return {
      isPlain: this.#frame.isPlain,
      hasHook: this.#frame.hook !== undefined,
      planOf: () => command("portablePlan", this.#cached.id) as Plan | null,
      budgetOf: (options) => budgetOf(options, this.#dialect),
      giveUp: (context: Input, fuel, trail) => {
        if (!isObject(context)) return this.#run(tier.want, context, fuel);
        tier.noteGiveUp();
        return this.#run(tier.want, context, fuel, trail);
      },
    };
  }

  #run(want: Want, context: Input | null, fuel: number, trail?: unknown[]): unknown {
    let form = typeof context === "object" && context !== null && isPlainObject(context) ? Form.Object : Form.Other;
    let given: unknown = context;
    if (form === Form.Other && context instanceof Context) [form, given] = [Form.Prepared, idOf(context)];
    return run(this.#frame, this.#cached.id, want, form, given, fuel, trail);
  }
}

function isObject(context: Input): boolean {
  return typeof context === "object" && !(context instanceof Context);
}

/** The module takes a negative budget to mean the program's own. */
function budgetOf(options: RunOptions | undefined, dialect: CompileOptions["dialect"]): number {
  const fuel = options === undefined ? undefined : only(options, RUN_OPTIONS).fuel;
  if (fuel === undefined || fuel === null) return -1;
  if (Number.isInteger(fuel) && fuel >= 0) return fuel;
  // What else counts as a budget, and how a bad one fails, depends on the dialect.
  return command("budget", dialect ?? null, fuel) as number;
}

/** @internal A program's frame, and the arguments that compile it, again if need be, whatever has become of these. */
export function recipeOf(source: unknown, options: CompileOptions): [Frame, unknown[]] {
  const [frame, mode, settings, signatures] = divide(options);
  const isFlat = Object.values(settings).every((setting) => typeof setting !== "object");
  return [frame, [snapshot(source), mode, isFlat ? settings : snapshot(settings), snapshot(signatures)]];
}

/** @internal A copy that nobody else can change. */
export function snapshot(value: unknown): unknown {
  return typeof value === "object" ? command("copy", value) : value;
}

/**
 * Compiles `source` once, to evaluate it many times. A template, or an `algal` program, is any JSON-like value.
 *
 * @throws {FlowexprError} of phase `check`, for a source that is at fault whatever the data.
 */
export function compile(source: unknown, options: CompileOptions & { mode: "condition" }): Program<boolean>;
export function compile(source: unknown, options: CompileOptions & { mode: "text" }): Program<string>;
export function compile<T = unknown>(source: unknown, options?: CompileOptions): Program<T>;
export function compile(source: unknown, options: CompileOptions = {}): Program {
  return new Program(source, only(options, COMPILE_OPTIONS));
}

/** A copy of `value`, converted to `type`. An error names the first part that does not fit. */
export function convert(value: unknown, type: Type, options: ReadOptions = {}): unknown {
  return commandIn(readingFrame(options), "convert", value, type);
}
