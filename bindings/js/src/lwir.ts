import { commandIn } from "./calls.js";
import { readingFrame } from "./options.js";
import type { ReadOptions } from "./types.js";

/** The hash by which LWIR names `value`, such as a workflow. */
export function hash(value: unknown, options: ReadOptions = {}): string {
  return commandIn(readingFrame(options), "hash", value) as string;
}
