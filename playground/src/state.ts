// All that a user chooses and types.

import { type Dialect, dialects, type Mode } from "flowexpr";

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

export const DIALECTS: Dialect[] = dialects().map(({ name }) => name);

export function hasJsonPrograms(dialect: Dialect): boolean {
  return dialects().some((known) => known.name === dialect && known.hasJsonPrograms);
}

export function modesOf(dialect: Dialect): State["mode"][] {
  return hasJsonPrograms(dialect) ? ["expr", "condition", "workflow"] : (Object.keys(MODE_NAMES) as State["mode"][]);
}

export function isSame(one: State, other: State): boolean {
  return (["dialect", "mode", "source", "data"] as const).every((key) => one[key] === other[key]);
}
