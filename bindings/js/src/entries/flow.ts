// `flowexpr/flow`: that dialect with completion and hover, but without patterns, time zones and explanations.

export { type AssistOptions, complete, type Completion, hover, type Hover, lint, type Problem } from "../assist.js";
export { convert } from "../program.js";
export * from "./common.js";
