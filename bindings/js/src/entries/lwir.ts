// `flowexpr/lwir`: that dialect alone, without declared types and explanations.

export * as lwir from "../lwir.js";
export * from "./common.js";
