// Each text gets one handle, so that the module copies a text once however often a program reads it.
//
// A `Map` serves short texts only. V8 hashes a long string by its length alone, and compares two equal strings in full.
// So a long text is first sought under the property that holds it, and then in a tree that tells texts of one length
// apart by the positions where they differ.

import { hold, Memo, values } from "./handles.js";

const LONG = 4096;

/** The texts below a fork have different code units at its `position`. A number is the handle of a text. */
interface Fork {
  position: number;
  branches: Map<number, Fork | number>;
}

const shortTexts = new Memo<string, number>();
const trees = new Memo<number, Fork>();
const places = new Memo<unknown, Map<unknown, { text: string; handle: number }>>();

/** The handle of `text`, which was found under `key` in `owner`. */
export function textHandle(text: string, owner?: unknown, key?: unknown): number {
  if (text.length < LONG) return shortTexts.get(text) ?? shortTexts.set(text, hold(text));
  const byKey = places.get(owner) ?? places.set(owner, new Map());
  const known = byKey.get(key);
  if (known?.text === text) return known.handle;
  const handle = handleInTree(text);
  byKey.set(key, { text, handle });
  return handle;
}

function handleInTree(text: string): number {
  let fork = trees.get(text.length) ?? trees.set(text.length, { position: 0, branches: new Map() });
  for (;;) {
    const unit = text.charCodeAt(fork.position);
    const next = fork.branches.get(unit);
    if (next === undefined) {
      const handle = hold(text);
      fork.branches.set(unit, handle);
      return handle;
    }
    if (typeof next !== "number") {
      fork = next;
      continue;
    }
    const other = values[next] as string;
    if (other === text) {
      // The next read is likeliest to meet this very string, which compares with itself at once.
      values[next] = text;
      return next;
    }
    const position = firstDifference(text, other);
    fork.branches.set(unit, { position, branches: new Map([[other.charCodeAt(position), next]]) });
  }
}

/** Bisects two different texts of one length, since comparing slices is far quicker than a loop over code units. */
function firstDifference(one: string, other: string): number {
  let [start, end] = [0, one.length];
  while (end - start > 1) {
    const middle = (start + end) >>> 1;
    if (one.slice(start, middle) === other.slice(start, middle)) start = middle;
    else end = middle;
  }
  return start;
}
