// The engine's completions, in CodeMirror's terms.

import * as popup from "@codemirror/autocomplete";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import type { AssistOptions, Completion } from "../assist.js";
import type { Engine } from "./engine.js";
import { card } from "./render.js";

/** What a user has just typed when a list that was not asked for is welcome. */
const INVITING = /(?:[\w.]|\| ?|(?:\[|[=!]= ?)["']|\$\{)$/;

/** The types for which CodeMirror has icons. */
const TYPES: Record<Completion["kind"], string> = {
  root: "variable",
  variable: "variable",
  field: "property",
  step: "class",
  member: "enum",
  filter: "function",
  function: "function",
  keyword: "keyword",
};

interface Option extends popup.Completion {
  /** Whether its place already holds just what it would insert. */
  isTyped?: boolean;
}

function option(completion: Completion, rank: number, state: EditorState): Option {
  const { label, kind, detail, documentation, insert, span } = completion;
  return {
    label,
    type: TYPES[kind],
    // Among equal matches, the engine's order stands.
    sortText: String(rank).padStart(6, "0"),
    isTyped: state.sliceDoc(...span) === insert,
    ...(documentation ? { info: () => card(completion) } : { detail }),
    apply(view, picked) {
      const edit = popup.insertCompletionText(view.state, insert, ...span);
      view.dispatch({ ...edit, annotations: popup.pickedCompletion.of(picked) });
    },
  };
}

/** After a whole name there is nothing to complete, so Enter does what it would do without the list. */
const enterAfterName = Prec.highest(
  EditorView.domEventHandlers({
    keydown({ key }, view) {
      const selected: Option | null = key === "Enter" ? popup.selectedCompletion(view.state) : null;
      if (selected?.isTyped) popup.closeCompletion(view);
      return false;
    },
  }),
);

export function completion(engine: Engine, options: AssistOptions): Extension {
  async function autocomplete(context: popup.CompletionContext): Promise<popup.CompletionResult | null> {
    const { state, pos } = context;
    if (!context.explicit && !context.matchBefore(INVITING)) return null;
    const offered = await engine.complete(state.doc.toString(), pos, options);
    if (offered.length === 0) return null;
    // A key that needs brackets replaces the dot too, which is no part of the word to match.
    const [start] = offered[0].span;
    const from = state.sliceDoc(start, start + 1) === "." ? start + 1 : start;
    return { from: Math.min(from, pos), options: offered.map((each, rank) => option(each, rank, state)) };
  }
  // As language data, it adds to the editor's other sources of completions and does not replace them.
  return [popup.autocompletion(), EditorState.languageData.of(() => [{ autocomplete }]), enterAfterName];
}
