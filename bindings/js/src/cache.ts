// This cache decides how long the module keeps programs, contexts and runs, so that nobody frees anything by hand.
//
// Each JavaScript object refers to its entry by an id, and has what is needed to make that entry again.
//
// Finalizers run only between tasks, so a loop that makes a million programs would fill the memory before the first.
// A new entry is therefore evicted soon. Most are never used again. One that is has proved to be long-lived, and
// stays until its object is collected or its pool is full.

import { epoch, footprintOf, isBusy, release, requireHeadroom, wasm } from "./calls.js";

/** A generation has this many entries or bytes. An entry is evicted when the one after its own is full. */
const GENERATION = 512;
const GENERATION_BYTES = 16 << 20;
const EVICTED = -1;

/** An entry lives in one instance of the module. It does not keep its `CachedId` alive. */
interface Entry {
  readonly id: number;
  readonly pool: Pool;
  epoch: number;
  bytes: number;
}

/** The entries of a pool share a bound on their memory, and the oldest are evicted first. */
class Pool {
  readonly #entries = new Set<Entry>();
  #bytes = 0;
  #epoch = 0;

  constructor(readonly capacity: number) {}

  admit(id: number, bytes: number): Entry {
    if (this.#epoch !== epoch) {
      this.#entries.clear();
      [this.#bytes, this.#epoch] = [0, epoch];
    }
    const entry = { id, pool: this, epoch, bytes: 0 };
    this.#entries.add(entry);
    this.grow(entry, bytes);
    return entry;
  }

  grow(entry: Entry, by: number): void {
    if (entry.epoch !== epoch) return;
    const bytes = Math.max(0, entry.bytes + by);
    this.#bytes += bytes - entry.bytes;
    entry.bytes = bytes;
    // An outer call may have been given an id that it has not yet looked up.
    if (this.#bytes <= this.capacity || isBusy) return;
    for (const other of this.#entries) {
      if (other !== entry) this.evict(other);
      if (this.#bytes <= this.capacity) break;
    }
  }

  evict(entry: Entry): void {
    if (entry.epoch !== epoch) return;
    entry.epoch = EVICTED;
    this.#entries.delete(entry);
    this.#bytes -= entry.bytes;
    release(entry.id);
  }
}

// A call names at most one entry of each pool, so making one again never evicts the other.
/** This pool holds programs and consumers. */
export const PROGRAMS = new Pool(256 << 20);
/** This pool holds contexts, runs, and the workflows from which runs are made. */
export const DATA = new Pool(1 << 30);

let young: Entry[] = [];
let old: Entry[] = [];
let bytesAtGenerationStart = 0;

function startGeneration(): void {
  for (const entry of old) entry.pool.evict(entry);
  [old, young] = [young, []];
  bytesAtGenerationStart = wasm.allocated();
}

/** workerd has no finalizers before the compatibility date 2025-05-05. There the bounds of the pools must do. */
const finalizers =
  typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry((entry: Entry) => entry.pool.evict(entry))
    : undefined;

function create(pool: Pool, make: () => number): Entry {
  const before = wasm.allocated();
  const id = make();
  return pool.admit(id, Math.max(wasm.allocated() - before, footprintOf(id)));
}

/** The id of something in the module, which is made again whenever it has been evicted or lost in a restart. */
export class CachedId {
  #entry: Entry;
  readonly #remake: () => number;

  constructor(pool: Pool, make: () => number, remake = make) {
    requireHeadroom();
    if (!isBusy && (young.length >= GENERATION || wasm.allocated() - bytesAtGenerationStart > GENERATION_BYTES))
      startGeneration();
    this.#entry = create(pool, make);
    this.#remake = remake;
    young.push(this.#entry);
  }

  get id(): number {
    return this.#entry.epoch === epoch ? this.#entry.id : this.#restore();
  }

  /** The memory that it takes in the module. */
  get bytes(): number {
    return this.#entry.bytes;
  }

  /** Does something with the id that may change the entry's size. */
  change<T>(work: (id: number) => T): T {
    const { id } = this;
    const [entry, before] = [this.#entry, wasm.allocated()];
    const result = work(id);
    entry.pool.grow(entry, wasm.allocated() - before);
    return result;
  }

  /** Frees its memory now. It is made again if it is used after all. */
  evict(): void {
    this.#entry.pool.evict(this.#entry);
  }

  #restore(): number {
    requireHeadroom();
    finalizers?.unregister(this);
    this.#entry = create(this.#entry.pool, this.#remake);
    finalizers?.register(this, this.#entry, this);
    return this.#entry.id;
  }
}
