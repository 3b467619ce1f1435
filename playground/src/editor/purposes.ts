// What each editor is for in each mode: its title, its colours and its completion.

import { yaml, yamlLanguage } from "@codemirror/lang-yaml";
import { language, StreamLanguage } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { type Engine, flowexpr } from "flowexpr/codemirror";

import { assistant } from "../engine/lane.js";
import { hasJsonPrograms, MODE_NAMES, type State } from "../state.js";

export interface Purpose {
  title: string;
  /** What the editor says while it is empty. */
  hint: string;
  extension: Extension;
}

const HINTS: Record<State["mode"], string> = {
  expr: "Type an expression that reads the context.",
  condition: "Type a condition that reads the context.",
  template: "Type YAML or JSON whose strings hold expressions.",
  text: "Type a text that holds expressions.",
  workflow: "Paste a workflow file, or start typing for a list of its keys.",
};

/** Colouring a longer text would hold up typing, because CodeMirror parses on the page's own thread. */
const MOST_COLOURED = 100_000;

const UNCOLOURED = StreamLanguage.define({ token: (line) => (line.skipToEnd(), null) });

/** JSON is YAML too. Of an editor's languages, the first one counts. */
const YAML = [language.compute(["doc"], ({ doc }) => (doc.length > MOST_COLOURED ? UNCOLOURED : yamlLanguage)), yaml()];

// Neither engine has `lint`, because each run brings the problems of both texts.

export function sourcePurpose(current: () => State): Purpose {
  const { dialect, mode } = current();
  const engine: Engine = {
    complete: async (source, offset) => (await assistant.ask("complete", { ...current(), source }, offset)) ?? [],
    hover: async (source, offset) => (await assistant.ask("hover", { ...current(), source }, offset)) ?? null,
  };
  const isFile = mode === "workflow" || mode === "template";
  // The strings of a workflow file are coloured as those of a template, in a dialect that has templates.
  const asTemplate = hasJsonPrograms(dialect) ? "expr" : "template";
  return {
    title: MODE_NAMES[mode],
    hint: HINTS[mode],
    extension: [isFile ? YAML : [], flowexpr(engine, { dialect, mode: mode === "workflow" ? asTemplate : mode })],
  };
}

export function dataPurpose(current: () => State): Purpose {
  if (current().mode !== "workflow") {
    return { title: "Context", hint: "The data to read, as YAML or JSON.", extension: YAML };
  }
  const engine: Engine = {
    complete: async (data, offset) => (await assistant.ask("completeScenario", { ...current(), data }, offset)) ?? [],
    hover: () => null,
  };
  return { title: "Scenario", hint: "The inputs, and the result of each step.", extension: [YAML, flowexpr(engine)] };
}
