import { command, commandIn } from "./calls.js";
import type { Frame } from "./frame.js";
import { History } from "./history.js";
import { readingFrame } from "./options.js";
import { DATA, CachedId } from "./cache.js";
import type { ReadOptions } from "./types.js";

/** What a program runs on: an object, JSON as text or bytes, or a `Context`. */
export type Input = object | string | Uint8Array | Context;

/** @internal The id of a `Context`. */
export let idOf: (context: Context) => number;
/** @internal A `Context` for what `make` leaves in the module, and `remake` can leave there again. */
export let adopt: (make: () => number, remake: () => number) => Context;

/** A history with fewer bytes of changes than this is not worth shortening. */
const FEW_CHANGES = 64 << 10;

const recordedHistory = () => History.recorded((record) => command("prepareAgain", record));
const textHistory = (json: string) => History.from(() => command("prepare", json) as number, json.length);

/** A copy of an object or of JSON, in the form that is fastest to read. It suits data that many programs read. */
export class Context {
  readonly #frame: Frame;
  #cached: CachedId;
  #history!: History;

  /** The option `default` also serves `set`. */
  constructor(data: object | string | Uint8Array = {}, options?: ReadOptions) {
    const frame = data instanceof Context && options === undefined ? data.#frame : readingFrame(options ?? {});
    this.#frame = frame;
    const make = () => {
      if (data instanceof Context) {
        this.#history = data.#history;
        return command("clone", data.#cached.id) as number;
      }
      const id = commandIn(frame, "prepare", data) as number;
      this.#history = typeof data === "string" ? textHistory(data) : recordedHistory();
      return id;
    };
    this.#cached = this.#cache(make);
  }

  #cache(make: () => number): CachedId {
    return new CachedId(DATA, make, () => this.#history.remake((id, record) => command("setAgain", id, record)));
  }

  static {
    idOf = (context) => context.#cached.id;
    adopt = (make, remake) => {
      const context = new Context();
      context.#cached = context.#cache(make);
      context.#history = History.from(remake);
      return context;
    };
  }

  /** Puts a copy of `value` at `path`, and makes the maps on the way. The time does not depend on what else is there. */
  set(path: readonly string[], value: unknown): this {
    this.#cached.change((id) => {
      commandIn(this.#frame, "set", id, path, value);
      this.#history = this.#history.extended();
      // Without this, a context whose values keep being replaced would hold on to them all.
      if (this.#history.changeBytes > Math.max(FEW_CHANGES, this.#history.originBytes)) {
        command("save", id);
        this.#history = recordedHistory();
      }
    });
    return this;
  }

  /** The roots, as new objects. */
  toObject(): Record<string, unknown> {
    return command("roots", this.#cached.id) as Record<string, unknown>;
  }

  /** So that a context inside other data is refused by name, instead of reading as an empty map. */
  readonly [Symbol.toStringTag] = "Context";
}

/** @internal A context as the two arguments of a command. */
export function contextArguments(context: Input = {}): [boolean, unknown] {
  return context instanceof Context ? [true, idOf(context)] : [false, context];
}
