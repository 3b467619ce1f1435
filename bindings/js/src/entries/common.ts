// What every entry point has.

export { Context, type Input } from "../context.js";
export { type ErrorKind, type Facts, FlowexprError } from "../errors.js";
export { evaluate } from "../evaluate.js";
export { useModule } from "../module.js";
export { compile, type Program } from "../program.js";
export type * from "../types.js";
