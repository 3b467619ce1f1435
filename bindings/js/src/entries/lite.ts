// `flowexpr/lite`: expressions and templates, without workflow files, patterns and time zones.

export * as algal from "../algal.js";
export * as lwir from "../lwir.js";
export { convert } from "../program.js";
export * from "./common.js";
