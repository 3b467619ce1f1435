// A frame holds what the running call has beside its arguments: filters, literal keys and the option `default`.

import { Keys } from "./properties.js";
import type { Callback, ReadOptions } from "./types.js";

/** What a program or a workflow brings to its calls. */
export class Frame {
  readonly keys = new Keys();

  constructor(
    readonly filters: readonly Callback[] = [],
    /** The option `default`. */
    readonly hook?: ReadOptions["default"],
    /** The option `plainData`. */
    readonly isPlain = false,
  ) {}
}

export const NO_FRAME = new Frame();

export let current = NO_FRAME;
/** The exception behind the error that the call is about to end with. */
export let blamed: { cause: unknown } | undefined;

export function switchTo(frame: Frame): void {
  current = frame;
  blamed = undefined;
}

export function blame(cause: unknown): void {
  blamed = { cause };
}
