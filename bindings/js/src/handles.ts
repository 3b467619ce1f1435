// Numbers that stand for values while a call lasts. Calls nest, so the handles are a stack.

const KEPT = 4096;

export let values: unknown[] = [];
export let handleCount = 0;

/** The content of each `Memo`, by its number. */
let remembered: (Map<unknown, unknown> | undefined)[] | undefined;
let memoCount = 0;

/** Work that is done once in a call, because asking for it again costs no fuel. */
export class Memo<K, V> {
  readonly #number = memoCount++;

  get(key: K): V | undefined {
    return remembered?.[this.#number]?.get(key) as V | undefined;
  }

  set(key: K, value: V): V {
    ((remembered ??= [])[this.#number] ??= new Map()).set(key, value);
    return value;
  }
}

export function hold(value: unknown): number {
  values[handleCount] = value;
  return handleCount++;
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
