// Print the milliseconds from the import of a script in `dist` to its first result. Takes its path there.

import assert from "node:assert/strict";

const script = new URL(`../../bindings/js/dist/${process.argv[2]}`, import.meta.url);
const source = process.argv[2].startsWith("algal") ? ["gt", ["get", "input"], 1] : "input > 1";

const start = performance.now();
const { evaluate } = await import(script.href);
const result = evaluate(source, { input: 2 });
const elapsed = performance.now() - start;

assert.equal(result, true);
console.log(elapsed);
