// A probe makes sure that enough stack is left before each call into the module.
//
// The module shares the caller's stack, and an overflow inside it would leave its state half changed. JavaScript cannot
// ask how much stack is left. But an engine checks that a function's whole frame fits before it runs the function, so
// calling one with a huge frame that it never touches answers the question in a few nanoseconds.
// JavaScriptCore's interpreter has no such frames, so there an overflow can still cost a restart, which loses nothing.

/** The frame holds `CALLS` times `WIDTH` values of 16 bytes. Wider types take V8 much longer to compile. */
const [CALLS, WIDTH] = [78, 100];
const [I32, V128] = [0x7f, 0x7b];

const unsigned = (number: number): number[] => (number < 128 ? [number] : [number | 128, ...unsigned(number >> 7)]);
const sized = (bytes: number[]) => [...unsigned(bytes.length), ...bytes];
const section = (id: number, ...items: number[][]) => [id, ...sized([items.length, ...items.flat()])];
const repeated = (code: number[]) => new Array<number[]>(CALLS).fill(code).flat();
const wide = sized(new Array<number>(WIDTH).fill(V128));

// prettier-ignore
const probe = [
  0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
  // The types are the probe's own, one with wide results, and one with wide parameters.
  ...section(1, [0x60, 1, I32, 0], [0x60, 0, ...wide], [0x60, ...wide, 0]),
  // The module has one function and an empty table, and exports the function as `f`.
  ...section(3, [0]),
  ...section(4, [0x70, 0, 0]),
  ...section(7, [1, 0x66, 0, 0]),
  ...section(10, sized([
    0,
    // if (frames == 0), which is never so: get all the wide results and then pass them on, which needs room for them all.
    0x20, 0, 0x45, 0x04, 0x40, ...repeated([0x41, 0, 0x11, 1, 0]), ...repeated([0x41, 0, 0x11, 2, 0]), 0x0b,
    // if (--frames != 0) f(frames)
    0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x04, 0x40, 0x20, 0, 0x10, 0, 0x0b,
    0x0b,
  ])),
];

const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(probe)));
/** Takes the stack of that many frames, each of at least 112 KB. */
const reach = exports.f as (frames: number) => void;

function fits(frames: number): boolean {
  try {
    reach(frames);
    return true;
  } catch {
    return false;
  }
}

/** Two frames are enough within the default limits. One leaves the caller something of a small stack. */
const FRAMES = fits(3) ? 2 : 1;

/** Throws the error of an ordinary stack overflow, unless there is room for a call into the module. */
export function requireHeadroom(): void {
  reach(FRAMES);
}
