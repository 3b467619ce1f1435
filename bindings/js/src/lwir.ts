import { command } from "./calls.js";

/** The hash by which LWIR names `value`, such as a workflow. */
export function hash(value: unknown): string {
  return command("hash", value) as string;
}
