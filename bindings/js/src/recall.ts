// Generated code that gives up hands over what it has read. The module then gets those values, so no getter runs twice.

import { Memo } from "./handles.js";

/** What a getter, a proxy, a `toJSON` or the option `default` threw. */
export class Thrown {
  constructor(
    readonly cause: unknown,
    readonly description = "a property that threw an exception",
  ) {}
}

/** The values that each key of each object gave, the next one last. The key null says that the object is plain data. */
export const recalled = new Memo<unknown, Map<unknown, unknown[]>>();

/** In the table of a loop, the column that holds the owner of a value, and its key. The first has the elements. */
export type Column = [owner: number, key: string] | null;

/** Takes an owner, a key and a value in turn, or a list, columns and a table, for the call that has just begun. */
export function recall(trail: unknown[]): void {
  for (let at = trail.length - 3; at >= 0; at -= 3) {
    const [owner, key, value] = trail.slice(at, at + 3);
    if (value === UNREAD) continue;
    if (Array.isArray(key)) recallTable(owner, key, value as unknown[]);
    else recallValue(owner, key, value);
  }
}

function recallTable(list: unknown, columns: Column[], table: unknown[]): void {
  for (let at = table.length - 1; at >= 0; at--) {
    const [row, column] = [Math.floor(at / columns.length), columns[at % columns.length]];
    if (!(at in table)) continue;
    if (column === null) recallValue(list, row, table[at]);
    else recallValue(table[row * columns.length + column[0]], column[1], table[at]);
  }
}

function recallValue(owner: unknown, key: unknown, value: unknown): void {
  const byKey = recalled.get(owner) ?? recalled.set(owner, new Map());
  if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
}

/** The value of a variable whose property has not been read. */
export const UNREAD = Symbol();

/** Gives `object[key]`. */
export function read(object: object, key: string | number): unknown {
  const values = recalled.get(object)?.get(key);
  if (!values?.length) return (object as Record<string, unknown>)[key];
  // The last value stays, because the module reads again after a shortcut of its own has given up.
  const value = values.length > 1 ? values.pop() : values[0];
  if (value instanceof Thrown) throw value.cause;
  return value;
}
