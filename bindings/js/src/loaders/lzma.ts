// Decodes the `.lzma` format, as the LZMA SDK's specification gives it. The packages that do so are ten times this size.
//
// A range decoder gives single bits, each by a probability that adapts. The bits spell literal bytes, and matches that
// copy earlier output. The input is the build's own, so nothing here checks it.

const HEADER_BYTES = 13;
const HALF = 1024;
/** The states below this one follow a literal. */
const AFTER_MATCH = 7;

/** Where each group of probabilities starts. */
const enum At {
  IsMatch = 0,
  IsLongRepeat = IsMatch + 12 * 16,
  IsRepeat = IsLongRepeat + 12 * 16,
  IsOlderRepeat = IsRepeat + 12,
  DistanceSlot = IsOlderRepeat + 3 * 12,
  NearDistance = DistanceSlot + 4 * 64,
  FarDistance = NearDistance + 128,
  MatchLength = FarDistance + 16,
  RepeatLength = MatchLength + 2 + 3 * 256,
  Literal = RepeatLength + 2 + 3 * 256,
}

class RangeDecoder {
  readonly #input: string;
  readonly #probabilities: Uint16Array;
  #at = HEADER_BYTES + 1;
  /** The range and the code are unsigned. As elements of an array they are never boxed. */
  readonly #words = Uint32Array.of(0xffffffff, 0);

  constructor(input: string, probabilities: number) {
    this.#input = input;
    this.#probabilities = new Uint16Array(probabilities).fill(HALF);
    for (let byte = 0; byte < 4; byte++) this.#words[1] = (this.#words[1] << 8) | input.charCodeAt(this.#at++);
  }

  #refill(): void {
    const words = this.#words;
    if (words[0] >>> 24 !== 0) return;
    words[0] <<= 8;
    words[1] = (words[1] << 8) | this.#input.charCodeAt(this.#at++);
  }

  bit(index: number): number {
    this.#refill();
    const words = this.#words;
    const probability = this.#probabilities[index];
    const bound = Math.imul(words[0] >>> 11, probability) >>> 0;
    if (words[1] < bound) {
      words[0] = bound;
      this.#probabilities[index] = probability + ((2 * HALF - probability) >> 5);
      return 0;
    }
    words[0] -= bound;
    words[1] -= bound;
    this.#probabilities[index] = probability - (probability >> 5);
    return 1;
  }

  /** Reads bits that are as likely to be 0 as 1. */
  evenBits(count: number): number {
    const words = this.#words;
    let value = 0;
    while (count-- > 0) {
      this.#refill();
      words[0] >>>= 1;
      const bit = words[1] >= words[0] ? 1 : 0;
      words[1] -= bit * words[0];
      value = 2 * value + bit;
    }
    return value;
  }

  /** Reads a number from its highest bit on, each by the probability at its node in a binary tree. */
  tree(start: number, bits: number, node = 1): number {
    while (node < 1 << bits) node = 2 * node + this.bit(start + node);
    return node - (1 << bits);
  }

  /** As `tree`, from the lowest bit on. */
  reversedTree(start: number, bits: number): number {
    let value = 0;
    for (let node = 1, place = 0; place < bits; place++) {
      node = 2 * node + this.bit(start + node);
      value |= (node & 1) << place;
    }
    return value;
  }

  /** Reads a literal after a match, which is likely to start as the byte that the match would have copied next. */
  literalLike(start: number, expected: number): number {
    let node = 1;
    for (let place = 7; place >= 0; place--) {
      const expectedBit = (expected >> place) & 1;
      node = 2 * node + this.bit(start + 256 * (1 + expectedBit) + node);
      if ((node & 1) !== expectedBit) break;
    }
    return this.tree(start, 8, node);
  }

  length(start: number, phase: number): number {
    if (!this.bit(start)) return 2 + this.tree(start + 2 + 8 * phase, 3);
    if (!this.bit(start + 1)) return 10 + this.tree(start + 2 + 256 + 8 * phase, 3);
    return 18 + this.tree(start + 2 + 512, 8);
  }

  distance(length: number): number {
    const slot = this.tree(At.DistanceSlot + 64 * Math.min(length - 2, 3), 6);
    if (slot < 4) return 1 + slot;
    const bits = (slot >> 1) - 1;
    const least = (2 | (slot & 1)) << bits;
    if (slot < 14) return 1 + least + this.reversedTree(At.NearDistance + least - slot, bits);
    return 1 + least + 16 * this.evenBits(bits - 4) + this.reversedTree(At.FarDistance, 4);
  }
}

/** The first `size` bytes that `input` stands for. It has a byte in each character, and no `lp` bits. */
export function decompress(input: string, size: number): Uint8Array<ArrayBuffer> {
  const contextBits = input.charCodeAt(0) % 9;
  const phases = 1 << Math.floor(input.charCodeAt(0) / 45);
  const decoder = new RangeDecoder(input, At.Literal + (768 << contextBits));
  const output = new Uint8Array(size);
  /** The distances of the last four matches, the latest first. */
  const recent = Int32Array.of(1, 1, 1, 1);
  for (let at = 0, state = 0; at < size;) {
    const phase = at & (phases - 1);
    const isAfterMatch = state >= AFTER_MATCH;
    if (!decoder.bit(At.IsMatch + 16 * state + phase)) {
      const start = At.Literal + 768 * (at === 0 ? 0 : output[at - 1] >> (8 - contextBits));
      output[at] = isAfterMatch ? decoder.literalLike(start, output[at - recent[0]]) : decoder.tree(start, 8);
      at++;
      state = Math.max(0, state - (state < 10 ? 3 : 6));
      continue;
    }
    let length, distance;
    let age = 3;
    if (decoder.bit(At.IsRepeat + state)) {
      for (age = 0; age < 3 && decoder.bit(At.IsOlderRepeat + 12 * age + state);) age++;
      const isLong = age > 0 || decoder.bit(At.IsLongRepeat + 16 * state + phase);
      length = isLong ? decoder.length(At.RepeatLength, phase) : 1;
      distance = recent[age];
      state = isAfterMatch ? 11 : isLong ? 8 : 9;
    } else {
      length = decoder.length(At.MatchLength, phase);
      distance = decoder.distance(length);
      state = isAfterMatch ? 10 : 7;
    }
    for (; age > 0; age--) recent[age] = recent[age - 1];
    recent[0] = distance;
    for (const end = at + length; at < end; at++) output[at] = output[at - distance];
  }
  return output;
}
