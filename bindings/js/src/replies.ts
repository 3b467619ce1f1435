// What the module calls while it answers a command, besides the functions that build values.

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

export const replying = {
  share: () => shared.push(stack[stack.length - 1]) - 1,
  pushShared: (index: number) => void stack.push(shared[index]),
  forgetShared: () => void (shared.length = 0),
  record: (bytes: number, length: number) => void (recorded = bytesAt(bytes, length).slice()),
};
