// The module calls these functions while it answers a command, to share parts of the reply and to leave a record.

import { stack } from "./building.js";
import { bytesAt } from "./memory.js";

/** The parts of the reply that come up again. */
const shared: unknown[] = [];
let recorded: Uint8Array | undefined;

/** The bytes from which the module can repeat what the latest command did, if that changed anything. */
export function takeRecord(): Uint8Array | undefined {
  const record = recorded;
  recorded = undefined;
  return record;
}

/** Lets go of what a call left behind when it ended halfway. */
export function abandonReply(): void {
  shared.length = 0;
  recorded = undefined;
}

/** A change to a shared part would show in every place that holds it, so it must throw instead. */
function frozen(value: unknown): unknown {
  if (typeof value === "object" && !Object.isFrozen(value))
    Object.values(Object.freeze(value as object)).forEach(frozen);
  return value;
}

export const replying = {
  share: () => shared.push(stack[stack.length - 1]) - 1,
  pushShared: (index: number) => void stack.push(frozen(shared[index])),
  forgetShared: () => void (shared.length = 0),
  record: (bytes: number, length: number) => void (recorded = bytesAt(bytes, length).slice()),
};
