// Generated code beside the module, on random programs and data. `ROUNDS=20000 SEED=2` searches further.

import assert from "node:assert/strict";
import { test } from "node:test";

import { compareHot } from "./hot.js";
import { context, expand, GRAMMARS, picker } from "./random.js";

const { ROUNDS = 200, SEED = 1 } = process.env;

const record = { n: "int", x: "float", s: { enum: ["a", "b"] }, b: "bool", t: { type: ["string", "null"] } };
const TYPES = { input: { type: "object", properties: { ...record, r: { type: "object", properties: record } } } };

for (const [dialect, grammar] of Object.entries(GRAMMARS)) {
  test(`generated code agrees with the module in ${dialect}`, () => {
    const pick = picker(Number(SEED));
    const rounds = ROUNDS * (dialect === "flow" ? 6 : 1);
    let answered = 0;
    for (let round = 0; round < rounds; round++) {
      const mode = pick(["expr", "expr", "expr", "condition", grammar.X ? "text" : "expr"]);
      const source = expand(grammar, { expr: "E", condition: "B", text: "X" }[mode], pick([2, 3, 4]), pick);
      const extra = pick([{}, {}, {}, {}, { default: (value) => (value instanceof Map ? null : 1) }, { types: TYPES }]);
      const isJson = round % 2 === 0;
      const contexts = Array.from({ length: 6 }, () => context(pick, isJson));
      answered += compareHot(source, { dialect, mode, ...extra }, contexts, { isJson });
    }
    assert(answered > rounds, `generated code has answered only ${answered} of ${6 * rounds}`);
  });
}
