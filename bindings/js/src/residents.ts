// How long the module keeps what JavaScript's objects stand for, so that nobody frees anything by hand.
//
// The module's memory is only a cache: every object has what is needed to make its resident again.
//
// Finalizers run only between tasks, so a loop that makes a million programs would fill the memory before the first.
// A new resident is therefore evicted soon. Most are never used again. One that is has proved to be long-lived, and
// stays until its object is collected or its pool is full.

import { epoch, isBusy, release, wasm } from "./calls.js";
import { requireHeadroom } from "./headroom.js";

/** The size of a generation. A resident is evicted when the one after its own is full. */
const GENERATION = 512;
const GENERATION_BYTES = 16 << 20;
const EVICTED = -1;

/** A resident's place in one instance of the module. It does not keep the resident alive. */
interface Seat {
  readonly id: number;
  readonly pool: Pool;
  epoch: number;
  bytes: number;
}

/** Seats that share a bound on their memory. The oldest make way. */
class Pool {
  readonly #seats = new Set<Seat>();
  #bytes = 0;
  #epoch = 0;

  constructor(readonly capacity: number) {}

  admit(id: number, bytes: number): Seat {
    if (this.#epoch !== epoch) {
      this.#seats.clear();
      [this.#bytes, this.#epoch] = [0, epoch];
    }
    const seat = { id, pool: this, epoch, bytes: 0 };
    this.#seats.add(seat);
    this.grow(seat, bytes);
    return seat;
  }

  grow(seat: Seat, by: number): void {
    if (seat.epoch !== epoch) return;
    const bytes = Math.max(0, seat.bytes + by);
    this.#bytes += bytes - seat.bytes;
    seat.bytes = bytes;
    // An outer call may have been given an id that it has not yet looked up.
    if (this.#bytes <= this.capacity || isBusy) return;
    for (const other of this.#seats) {
      if (other !== seat) this.evict(other);
      if (this.#bytes <= this.capacity) break;
    }
  }

  evict(seat: Seat): void {
    if (seat.epoch !== epoch) return;
    seat.epoch = EVICTED;
    this.#seats.delete(seat);
    this.#bytes -= seat.bytes;
    release(seat.id);
  }
}

// A call names at most one resident of each pool, so making one again never evicts the other.
/** Programs and consumers. */
export const PROGRAMS = new Pool(256 << 20);
/** Contexts, runs, and the workflows from which runs are made. */
export const DATA = new Pool(1 << 30);

let young: Seat[] = [];
let old: Seat[] = [];
let bytesAtBirth = 0;

function age(): void {
  for (const seat of old) seat.pool.evict(seat);
  [old, young] = [young, []];
  bytesAtBirth = wasm.allocated();
}

const finalizers = new FinalizationRegistry((seat: Seat) => seat.pool.evict(seat));

function seat(pool: Pool, make: () => number): Seat {
  const before = wasm.allocated();
  const id = make();
  return pool.admit(id, Math.max(wasm.allocated() - before, wasm.footprint(id)));
}

export class Resident {
  #seat: Seat;
  readonly #remake: () => number;

  constructor(pool: Pool, make: () => number, remake = make) {
    requireHeadroom();
    if (!isBusy && (young.length >= GENERATION || wasm.allocated() - bytesAtBirth > GENERATION_BYTES)) age();
    this.#seat = seat(pool, make);
    this.#remake = remake;
    young.push(this.#seat);
  }

  get id(): number {
    return this.#seat.epoch === epoch ? this.#seat.id : this.#revive();
  }

  /** The memory that it takes in the module. */
  get bytes(): number {
    return this.#seat.bytes;
  }

  /** Does something with the id that may change the resident's size. */
  change<T>(work: (id: number) => T): T {
    const { id } = this;
    const [seat, before] = [this.#seat, wasm.allocated()];
    const result = work(id);
    seat.pool.grow(seat, wasm.allocated() - before);
    return result;
  }

  /** Frees its memory now. It is made again if it is used after all. */
  evict(): void {
    this.#seat.pool.evict(this.#seat);
  }

  #revive(): number {
    requireHeadroom();
    finalizers.unregister(this);
    this.#seat = seat(this.#seat.pool, this.#remake);
    finalizers.register(this, this.#seat, this);
    return this.#seat.id;
  }
}
