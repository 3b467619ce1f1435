import { command, commandIn } from "./calls.js";
import type { Frame } from "./frame.js";
import { readingFrame } from "./options.js";
import { Resident } from "./residents.js";
import type { ReadOptions } from "./types.js";

/** What a program runs on: an object, JSON as text or bytes, or a `Context`. */
export type Input = object | string | Uint8Array | Context;

/** @internal The id of a `Context`. */
export let idOf: (context: Context) => number;
/** @internal A `Context` for what `make` leaves in the module. */
export let adopt: (make: () => number) => Context;

/** A copy of an object or of JSON, in the form that is fastest to read. It suits data that many programs read. */
export class Context {
  readonly #frame: Frame;
  #resident: Resident;

  /** The option `default` also serves `set`. */
  constructor(data: object | string | Uint8Array = {}, options?: ReadOptions) {
    const frame = data instanceof Context && options === undefined ? data.#frame : readingFrame(options ?? {});
    this.#frame = frame;
    const roots =
      data instanceof Context ? () => command("clone", data.#resident.id) : () => commandIn(frame, "prepare", data);
    this.#resident = new Resident(roots as () => number);
  }

  static {
    idOf = (context) => context.#resident.id;
    adopt = (make) => {
      const context = new Context();
      context.#resident = new Resident(make);
      return context;
    };
  }

  /** Puts a copy of `value` at `path`, and makes the maps on the way. The time does not depend on what else is there. */
  set(path: readonly string[], value: unknown): this {
    commandIn(this.#frame, "set", this.#resident.id, path, value);
    return this;
  }

  /** The roots, as new objects. */
  toObject(): Record<string, unknown> {
    return command("roots", this.#resident.id) as Record<string, unknown>;
  }

  /** So that a context inside other data is refused by name, instead of reading as an empty map. */
  readonly [Symbol.toStringTag] = "Context";
}

/** @internal A context as the two arguments of a command. */
export function contextArguments(context: Input = {}): [boolean, unknown] {
  return context instanceof Context ? [true, idOf(context)] : [false, context];
}
