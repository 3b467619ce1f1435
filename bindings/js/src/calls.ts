// This file owns the instance of the module, makes every call into it, and replaces it after a crash.

import { building, stack } from "./building.js";
import { type Facts, FlowexprError } from "./errors.js";
import { blamed, current, type Frame, NO_FRAME, switchTo } from "./frame.js";
import { handleCount, hold, releaseFrom, suspendMemos } from "./handles.js";
import { useMemoryOf } from "./memory.js";
import { compiledModule } from "./module.js";
import { renewPlainBudget } from "./plain.js";
import { type Exports, Form, Status, type Want } from "./protocol.js";
import { reading } from "./reading.js";
import { recall } from "./recall.js";
import { abandonReply, replying } from "./replies.js";

/** How deep filters and getters may nest calls. `wasm/build.rs` sizes the stack for it. */
const NESTING = 16;

/** There is none until the first `requireHeadroom`, which comes before every call. */
export let wasm: Exports;
/** How many frames of the probe a call needs, once there is an instance. Each takes at least 112 KB of stack. */
let frames = 0;
/** Counts the instances. An id means something only in the one that gave it. */
export let epoch = 0;
export let isBusy = false;
let nesting = 0;
/** What ended a call halfway. The instance is replaced once no call is left in it. */
let crash: { cause: unknown } | undefined;

function instantiate(): Exports {
  const exports = new WebAssembly.Instance(compiledModule(), { glue: { ...reading, ...building, ...replying } })
    .exports as unknown as Exports;
  useMemoryOf(exports);
  return exports;
}

/** Throws the error of an ordinary stack overflow, unless there is room for a call. `scripts/probe.js` says how. */
export function requireHeadroom(): void {
  if (frames === 0) start();
  wasm.probe(frames);
}

function start(): void {
  wasm = instantiate();
  // Two frames are enough within the default limits. One leaves the caller something of a small stack.
  try {
    wasm.probe(3);
    frames = 2;
  } catch {
    frames = 1;
  }
}

/** Runs a program. Unless `form` is `Prepared`, whose context is an id, the context is any value. See `recall` for `trail`. */
export function run(
  frame: Frame,
  program: number,
  want: Want,
  form: Form,
  context: unknown,
  fuel: number,
  trail?: unknown[],
): unknown {
  requireHeadroom();
  if (isBusy) return nested(run.bind(undefined, frame, program, want, form, context, fuel, trail));
  const firstHandle = enter(frame);
  let status = Status.Failed;
  try {
    if (trail !== undefined) recall(trail);
    status = wasm.run(program, want, form, form === Form.Prepared ? (context as number) : hold(context), fuel);
  } catch (cause) {
    crash ??= { cause };
    if (nesting === 0) epoch++;
  }
  isBusy = false;
  return leave(status, firstHandle);
}

/** Makes any other call. */
function call(frame: Frame, into: () => Status): unknown {
  requireHeadroom();
  if (isBusy) return nested(() => call(frame, into));
  // There may have been no memory or stack for a new instance when the old one crashed.
  if (crash !== undefined) restart();
  const firstHandle = enter(frame);
  let status = Status.Failed;
  try {
    status = into();
  } catch (cause) {
    crash ??= { cause };
    if (nesting === 0) epoch++;
  }
  isBusy = false;
  return leave(status, firstHandle);
}

export function commandIn(frame: Frame, name: string, ...given: unknown[]): unknown {
  return call(frame, () => wasm.command(hold([...given, name]), given.length));
}

export function command(name: string, ...given: unknown[]): unknown {
  return commandIn(NO_FRAME, name, ...given);
}

/** The memory that `id` may come to hold. To find it optimizes a program, which may crash as any other call may. */
export function footprintOf(id: number): number {
  let bytes = 0;
  call(NO_FRAME, () => {
    bytes = wasm.footprint(id);
    return Status.True;
  });
  return bytes;
}

/** Frees what `id` stands for. If that fails, the next call restarts the engine, which frees it too. */
export function release(id: number): void {
  try {
    wasm.release(id);
  } catch (cause) {
    crash ??= { cause };
    epoch++;
  }
}

function enter(frame: Frame): number {
  switchTo(frame);
  isBusy = true;
  return handleCount;
}

/** An overflow may keep this from being called, so `run` and `call` themselves note what must not be missed. */
function leave(status: Status, firstHandle: number): unknown {
  const behind = blamed;
  releaseFrom(firstHandle);
  switchTo(NO_FRAME);
  if (nesting === 0) renewPlainBudget();
  if (crash !== undefined) throw afterCrash(crash);
  if (status === Status.Value) return stack.pop();
  if (status !== Status.Failed) return status === Status.True;
  const facts = stack.pop() as Facts;
  if (nesting === 0) stack.length = 0;
  throw new FlowexprError(facts, behind);
}

/** Makes a call from inside another, and leaves that one as it was. */
function nested(inner: () => unknown): unknown {
  if (crash !== undefined) throw crashError(crash);
  if (nesting === NESTING) throw refusal("limit", `filters and getters may nest only ${NESTING} evaluations`);
  const [frame, height, resume] = [current, stack.length, suspendMemos()];
  isBusy = false;
  nesting++;
  try {
    return inner();
  } finally {
    nesting--;
    isBusy = true;
    stack.length = height;
    switchTo(frame);
    resume();
  }
}

function afterCrash(behind: { cause: unknown }): FlowexprError {
  if (nesting === 0) restart();
  return crashError(behind);
}

function restart(): void {
  epoch++;
  stack.length = 0;
  abandonReply();
  wasm = instantiate();
  crash = undefined;
}

function crashError(behind: { cause: unknown }): FlowexprError {
  return refusal("limit", "the engine ran out of memory or stack, and has started afresh", behind);
}

export function refusal(kind: Facts["kind"], message: string, behind?: { cause: unknown }): FlowexprError {
  return new FlowexprError({ kind, phase: "run", message }, behind);
}
