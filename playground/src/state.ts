// All that a user chooses and types.

import type { Dialect, Mode } from "flowexpr";

import { runs } from "./engine/lane.js";

export interface State {
  dialect: Dialect;
  mode: Mode | "workflow";
  source: string;
  /** The context, or for a workflow the scenario. */
  data: string;
}

export const MODE_NAMES: Record<State["mode"], string> = {
  expr: "Expression",
  condition: "Condition",
  template: "Template",
  text: "Text",
  workflow: "Workflow",
};

const registry = (await runs.ask("dialects"))!;

export const DIALECTS: Dialect[] = registry.map(({ name }) => name);

export function hasJsonPrograms(dialect: Dialect): boolean {
  return registry.some((known) => known.name === dialect && known.hasJsonPrograms);
}

export function modesOf(dialect: Dialect): State["mode"][] {
  return hasJsonPrograms(dialect) ? ["expr", "condition", "workflow"] : (Object.keys(MODE_NAMES) as State["mode"][]);
}

export function isSame(one: State, other: State): boolean {
  return (["dialect", "mode", "source", "data"] as const).every((key) => one[key] === other[key]);
}

/** The state in a value from a link or from the browser's storage, if it holds one. */
export function asState(value: unknown): State | undefined {
  const { dialect, mode, source, data } = Object(value);
  const isKnown = DIALECTS.includes(dialect) && modesOf(dialect).includes(mode);
  if (isKnown && typeof source === "string" && typeof data === "string") return { dialect, mode, source, data };
}
