// These functions write answers to the module's slot, and copy text both ways. Addresses come as signed numbers.

import { type Exports, Short, Slot } from "./protocol.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

let memory: WebAssembly.Memory;
let slot = 0;
let bytes = new Uint8Array();
let slotBytes = bytes;
let slotWords = new Uint32Array();
let slotFloats = new Float64Array();

export function useMemoryOf(wasm: Exports): void {
  memory = wasm.memory;
  slot = wasm.slot();
  renewViews();
}

/** Memory that grows leaves its views empty. */
function renewViews(): void {
  const { buffer } = memory;
  bytes = new Uint8Array(buffer);
  slotBytes = new Uint8Array(buffer, slot + Slot.Text, Short.Text);
  slotWords = new Uint32Array(buffer, slot, Slot.Text / 4);
  slotFloats = new Float64Array(buffer, slot, Slot.Burned / 8 + 1);
}

export function putNumber(number: number): void {
  if (slotFloats.length === 0) renewViews();
  slotFloats[Slot.Number / 8] = number;
}

export function putHandle(handle: number, length: number): void {
  if (slotWords.length === 0) renewViews();
  slotWords[Slot.Handle / 4] = handle;
  slotWords[Slot.Length / 4] = length;
}

/** Leaves `text` in the slot if it is short and ASCII. */
export function putShortText(text: string): boolean {
  const { length } = text;
  if (length > Short.Text) return false;
  if (slotBytes.length === 0) renewViews();
  const into = slotBytes;
  let bits = 0;
  for (let at = 0; at < length; at++) {
    const unit = text.charCodeAt(at);
    bits |= unit;
    into[at] = unit;
  }
  slotWords[Slot.Length / 4] = length;
  return bits < 0x80;
}

export function fuelBurned(): number {
  if (slotFloats.length === 0) renewViews();
  return slotFloats[Slot.Burned / 8];
}

export function bytesAt(address: number, length: number): Uint8Array {
  if (bytes.length === 0) renewViews();
  return bytes.subarray(address >>> 0, (address >>> 0) + (length >>> 0));
}

export function wordsAt(address: number, count: number): number[] {
  return [...new Uint32Array(memory.buffer, address >>> 0, count)];
}

/** Writes UTF-8 and gives its length, or -1 if it needs more room. */
export function writeText(text: string, address: number, room: number): number {
  const { read, written } = encoder.encodeInto(text, bytesAt(address, room));
  return read === text.length ? written : -1;
}

/** A decoder takes longer to start than short ASCII takes to copy. */
export function textAt(address: number, length: number): string {
  if (bytes.length === 0) renewViews();
  if (length <= Short.Text) {
    const text = asciiAt(bytes, address >>> 0, length);
    if (text !== undefined) return text;
  }
  return decoder.decode(bytesAt(address, length));
}

/** An array for each short length, to pass to `String.fromCharCode`. */
const unitArrays = Array.from({ length: Short.Text + 1 }, (_, length) => Array.from({ length }, () => 0));

function asciiAt(from: Uint8Array, start: number, length: number): string | undefined {
  const units = unitArrays[length];
  let bits = 0;
  for (let at = 0; at < length; at++) bits |= units[at] = from[start + at];
  return bits < 0x80 ? String.fromCharCode.apply(null, units) : undefined;
}

/** Keys come again and again, and a string that has been a key before is much quicker as one. */
const recentKeys = Array.from({ length: 1024 }, () => "");

export function keyAt(address: number, length: number): string {
  if (length > Short.Text) return textAt(address, length);
  if (bytes.length === 0) renewViews();
  const from = bytes;
  const start = address >>> 0;
  let hash = 0;
  for (let at = 0; at < length; at++) hash = (hash * 31 + from[start + at]) & 1023;
  const recent = recentKeys[hash];
  let same = recent.length === length;
  for (let at = 0; same && at < length; at++) same = recent.charCodeAt(at) === from[start + at];
  if (same) return recent;
  const key = textAt(address, length);
  return key.length === length ? (recentKeys[hash] = key) : key;
}
