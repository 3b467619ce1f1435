// The function `probe` makes sure that enough stack is left before each call into the module.
//
// The module shares the caller's stack, and an overflow inside it would leave its state half changed. JavaScript cannot
// ask how much stack is left. But an engine checks that a function's whole frame fits before it runs the function, so
// calling one with a huge frame that it never touches answers the question in a few nanoseconds.
// JavaScriptCore's interpreter has no such frames, so there an overflow can still cost a restart, which loses nothing.
//
// Rust cannot write such a function, and an optimizer would shrink it. So it is added to the finished module.

/** The frame holds `CALLS` times `WIDTH` values of 16 bytes. Wider types take V8 much longer to compile. */
const [CALLS, WIDTH] = [78, 100];
const [I32, V128] = [0x7f, 0x7b];
const [CUSTOM, TYPES, IMPORTS, FUNCTIONS, EXPORTS, CODE] = [0, 1, 2, 3, 7, 10];
const HEADER_BYTES = 8;

/** LEB128. */
const unsigned = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...unsigned(number >> 7)]);
const sized = (bytes) => Buffer.concat([Buffer.from(unsigned(bytes.length)), Buffer.from(bytes)]);

/** The number that `bytes` start with, and the bytes after it. */
function takeNumber(bytes) {
  const length = bytes.findIndex((byte) => byte < 128) + 1;
  return [bytes.subarray(0, length).reduceRight((high, byte) => high * 128 + (byte & 127), 0), bytes.subarray(length)];
}

/** The content of each section under its id, in their order. Custom sections are left out. */
function sectionsOf(wasm) {
  const sections = new Map();
  for (let rest = wasm.subarray(HEADER_BYTES); rest.length > 0;) {
    const [length, content] = takeNumber(rest.subarray(1));
    if (rest[0] !== CUSTOM) sections.set(rest[0], content.subarray(0, length));
    rest = content.subarray(length);
  }
  return sections;
}

/** `wasm`, which must import only functions, with the export `probe` and with `stamp` in the custom section `flowexpr`. */
export function withProbe(wasm, stamp) {
  const sections = sectionsOf(wasm);
  /** Adds an item to a section, and gives its position there. */
  const append = (id, item) => {
    const [count, items] = takeNumber(sections.get(id));
    sections.set(id, Buffer.concat([Buffer.from(unsigned(count + 1)), items, Buffer.from(item)]));
    return count;
  };
  const wide = sized(new Array(WIDTH).fill(V128));
  const calls = (type) => new Array(CALLS).fill([0x41, 0, 0x11, ...unsigned(append(TYPES, type)), 0]).flat();
  const [imports] = takeNumber(sections.get(IMPORTS));
  const probe = unsigned(imports + append(FUNCTIONS, unsigned(append(TYPES, [0x60, 1, I32, 0]))));
  append(EXPORTS, [...sized(Buffer.from("probe")), 0, ...probe]);
  // prettier-ignore
  append(CODE, sized([
    0,
    // if (frames == 0), which is never so: get all the wide results and then pass them on, which needs room for them all.
    0x20, 0, 0x45, 0x04, 0x40, ...calls([0x60, 0, ...wide]), ...calls([0x60, ...wide, 0]), 0x0b,
    // if (--frames != 0) probe(frames)
    0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x04, 0x40, 0x20, 0, 0x10, ...probe, 0x0b,
    0x0b,
  ]));
  sections.set(CUSTOM, Buffer.concat([sized(Buffer.from("flowexpr")), Buffer.from(stamp)]));
  const parts = [...sections].flatMap(([id, content]) => [Buffer.of(id), sized(content)]);
  return Buffer.concat([wasm.subarray(0, HEADER_BYTES), ...parts]);
}
