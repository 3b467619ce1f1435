// A handle is a number that stands for a value while a call lasts. Calls nest, so the handles are a stack.

/** A table with more handles than this is not kept for the next call. */
const KEPT = 4096;

export let values: unknown[] = [];
export let handleCount = 0;

/** These memos have content, which the end of the call clears. */
const filled: Memo<unknown, unknown>[] = [];

/** A memo keeps work for the length of one call, because asking for that work again costs no fuel. */
export class Memo<K, V> {
  content: Map<K, V> | undefined;

  get(key: K): V | undefined {
    return this.content?.get(key);
  }

  set(key: K, value: V): V {
    if (this.content === undefined) {
      filled.push(this);
      this.content = new Map();
    }
    this.content.set(key, value);
    return value;
  }
}

function clearMemos(): void {
  while (filled.length > 0) (filled.pop() as Memo<unknown, unknown>).content = undefined;
}

export function hold(value: unknown): number {
  values[handleCount] = value;
  return handleCount++;
}

/** Puts aside what the outer call remembers while a nested one runs. Gives the way to put it back. */
export function suspendMemos(): () => void {
  const outer = filled.map((memo) => ({ memo, content: memo.content }));
  clearMemos();
  return () => {
    clearMemos();
    for (const { memo, content } of outer) memo.content = content;
    filled.push(...outer.map(({ memo }) => memo));
  };
}

/** Lets go of the values from `first` on, so that the collector can have them. */
export function releaseFrom(first: number): void {
  if (first === 0 && handleCount > KEPT) values = [];
  else for (let handle = first; handle < handleCount; handle++) values[handle] = undefined;
  handleCount = first;
  if (filled.length > 0) clearMemos();
}
