// The glue and the WebAssembly module agree on these numbers. `wasm/src/glue.rs` says what each means.

export const enum Kind {
  Absent,
  Null,
  False,
  True,
  SmallInt,
  Number,
  ShortText,
  Text,
  List,
  ListAgain,
  Map,
  BigInt,
  Date,
  Timestamp,
  Unusable,
  Unread,
  Threw,
  Unnamed,
}

/** The offsets of the slot's fields, in bytes. */
export const enum Slot {
  Number = 0,
  Handle = 8,
  Length = 12,
  Text = 16,
  Burned = 64,
}

export const enum Short {
  Text = Slot.Burned - Slot.Text,
}

export const enum Status {
  False,
  True,
  Value,
  Failed,
}

export const enum Want {
  Value,
  Verdict,
  ValueAndFuel,
  Json,
}

export const enum Form {
  Object,
  Prepared,
  Other,
}

export interface Exports {
  memory: WebAssembly.Memory;
  probe: (frames: number) => void;
  slot: () => number;
  allocated: () => number;
  run: (program: number, want: Want, form: Form, context: number, fuel: number) => Status;
  command: (array: number, count: number) => Status;
  footprint: (id: number) => number;
  release: (id: number) => void;
}
