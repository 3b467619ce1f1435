// These functions copy a `Uint8Array` into the module. Its properties may lie, so they ask the built-in getters.

import { bytesAt } from "./memory.js";

const typedArray = Object.getPrototypeOf(Uint8Array.prototype) as Uint8Array;

/** The length of a `Uint8Array`. It is -1 for any other value, and for an array whose buffer is gone. */
export function byteLengthOf(value: unknown): number {
  if (Reflect.get(typedArray, Symbol.toStringTag, value) !== "Uint8Array" || isDetached(value)) return -1;
  const length = Reflect.get(typedArray, "length", value);
  return length < 2 ** 31 ? length : -1;
}

/** Whether the buffer of a typed array was transferred, or has shrunk from under it. */
export function isDetached(array: unknown): boolean {
  try {
    typedArray.at.call(array, 0);
    return false;
  } catch {
    return true;
  }
}

/** Copies the `length` bytes that `byteLengthOf` found. Another thread may have grown a shared buffer since. */
export function copyBytes(array: Uint8Array, to: number, length: number): void {
  const [buffer, offset] = [Reflect.get(typedArray, "buffer", array), Reflect.get(typedArray, "byteOffset", array)];
  bytesAt(to, length).set(new Uint8Array(buffer, offset, length));
}
