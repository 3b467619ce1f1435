// How long the module keeps what JavaScript's objects stand for, so that nobody frees anything by hand.
//
// Finalizers run only between tasks, so a loop that makes a million programs would fill the memory before the first.
// A new resident is therefore evicted soon, and leaves with its object what is needed to make it again. Most are never
// used again. One that is has proved to be long-lived, and stays until its object is collected.

import { call, command, epoch, isBusy, refusal, wasm } from "./calls.js";
import { NO_FRAME } from "./frame.js";

/** The size of a generation. A resident is evicted when the one after its own is full. */
const GENERATION = 512;
const GENERATION_BYTES = 16 << 20;

let young: Resident[] = [];
let old: Resident[] = [];
let bytesAtBirth = 0;

const finalizers = new FinalizationRegistry((held: { id: number; epoch: number }) => {
  if (held.epoch === epoch) wasm.release(held.id);
});

export class Resident {
  #id: number;
  #epoch: number;
  #remake: (() => number) | undefined;
  readonly #isPacked: boolean;

  /** Without `remake`, what `make` gives is packed when it is evicted. */
  constructor(make: () => number, remake?: () => number) {
    if (!isBusy && (young.length >= GENERATION || wasm.allocated() - bytesAtBirth > GENERATION_BYTES)) Resident.#age();
    this.#id = make();
    this.#epoch = epoch;
    this.#remake = remake;
    this.#isPacked = remake === undefined;
    young.push(this);
  }

  get id(): number {
    return this.#epoch === epoch ? this.#id : this.#revive();
  }

  static #age(): void {
    const evicted = old;
    [old, young] = [young, []];
    for (const resident of evicted) resident.#evict();
    bytesAtBirth = wasm.allocated();
  }

  #evict(): void {
    if (this.#epoch !== epoch) return;
    if (this.#isPacked) {
      const bytes = call(NO_FRAME, () => wasm.pack(this.#id));
      if (bytes === false) return this.#stay();
      this.#remake = () => command("unpack", bytes) as number;
    }
    wasm.release(this.#id);
    this.#epoch = -1;
  }

  #revive(): number {
    if (this.#remake === undefined) throw refusal("limit", "this was lost when the engine ran out of memory or stack");
    this.#id = this.#remake();
    if (this.#isPacked) this.#remake = undefined;
    // One that an earlier instance had may still be waiting for its eviction.
    const isListed = this.#epoch !== -1 && (young.includes(this) || old.includes(this));
    this.#epoch = epoch;
    if (!isListed) this.#stay();
    return this.#id;
  }

  #stay(): void {
    finalizers.register(this, { id: this.#id, epoch });
  }
}
