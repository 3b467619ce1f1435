// `flowexpr/algal`: that dialect alone, without declared types and explanations.

export * as algal from "../algal.js";
export * from "./common.js";
