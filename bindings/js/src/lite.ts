// `flowexpr/lite`: expressions and templates, without workflow files, patterns and time zones.

export * as algal from "./algal.js";
export { Context, type Input } from "./context.js";
export { type ErrorKind, type Facts, FlowexprError } from "./errors.js";
export { evaluate } from "./evaluate.js";
export * as lwir from "./lwir.js";
export { compile, convert, type Program } from "./program.js";
export type * from "./types.js";
