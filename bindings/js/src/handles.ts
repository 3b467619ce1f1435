// Numbers that stand for values while a call lasts. Calls nest, so the handles are a stack.

const KEPT = 4096;

export let values: unknown[] = [];
export let handleCount = 0;

/** What costs no fuel to ask for again: the handles of long texts, and of the keys of large objects. */
let remembered: Map<unknown, number> | undefined;

export function hold(value: unknown): number {
  values[handleCount] = value;
  return handleCount++;
}

export function recall(of: unknown): number | undefined {
  return remembered?.get(of);
}

export function remember(of: unknown, handle: number): void {
  (remembered ??= new Map()).set(of, handle);
}

/** Puts aside what the outer call remembers while a nested one runs. Gives the way to put it back. */
export function suspendMemory(): () => void {
  const outer = remembered;
  remembered = undefined;
  return () => (remembered = outer);
}

/** Lets go of the values from `first` on, so that the collector can have them. */
export function releaseFrom(first: number): void {
  if (first === 0 && handleCount > KEPT) values = [];
  else for (let handle = first; handle < handleCount; handle++) values[handle] = undefined;
  handleCount = first;
  remembered = undefined;
}
