// A history can make a context or a run again. It lies outside the module, so no eviction or restart can lose it.

import { takeRecord } from "./replies.js";

/** To keep a change takes about this much memory, besides its record. */
const CHANGE_BYTES = 256;

/** An origin and the changes since. It is immutable, so copies of a context share it. */
export class History {
  private constructor(
    private readonly origin: () => number,
    /** The size of what `origin` holds. */
    readonly originBytes: number,
    readonly changeBytes: number,
    private readonly latest?: { record: Uint8Array; before: History["latest"] },
  ) {}

  static from(origin: () => number, bytes = 0): History {
    return new History(origin, bytes, 0);
  }

  /** Begins with the record of the latest command, from which `origin` makes the same again. */
  static recorded(origin: (record: Uint8Array) => unknown): History {
    const record = takeRecord() as Uint8Array;
    return History.from(() => origin(record) as number, record.length);
  }

  /** Gives this history with the change that the latest command made. */
  extended(): History {
    const record = takeRecord();
    if (record === undefined) return this;
    const changeBytes = this.changeBytes + record.length + CHANGE_BYTES;
    return new History(this.origin, this.originBytes, changeBytes, { record, before: this.latest });
  }

  /** Makes it again in the module and gives its id. `replay` applies one change. */
  remake(replay: (id: number, record: Uint8Array) => unknown): number {
    const records = [];
    for (let change = this.latest; change !== undefined; change = change.before) records.push(change.record);
    const id = this.origin();
    for (const record of records.reverse()) replay(id, record);
    return id;
  }
}
