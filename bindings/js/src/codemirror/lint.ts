// Underlines problems, and offers their fixes.

import { type Action, type Diagnostic, linter, setDiagnostics } from "@codemirror/lint";
import type { EditorState, Extension, TransactionSpec } from "@codemirror/state";

import type { AssistOptions, Problem } from "../assist.js";
import type { Fix } from "../types.js";
import type { Engine } from "./engine.js";
import { element, renderMessage } from "./render.js";

/** The pause in typing after which the source is checked, in milliseconds. */
const PAUSE = 300;

/** `origin` is where the problem started in `state`. By the time of the click, edits may have moved it. */
function fixing({ span, replacement }: Fix, origin: number, state: EditorState): Action {
  const replaced = state.sliceDoc(...span);
  return {
    name: "Fix",
    apply(view, start) {
      const [from, to] = span.map((offset) => offset + start - origin);
      if (from < 0 || to > view.state.doc.length || view.state.sliceDoc(from, to) !== replaced) return;
      view.dispatch({ changes: { from, to, insert: replacement }, userEvent: "input" });
    },
  };
}

function diagnostic({ severity, message, help, span, fix }: Problem, state: EditorState): Diagnostic {
  const [from, to] = span.map((offset) => Math.min(offset, state.doc.length));
  const hint = (line: string) => element("span", "cm-flowexpr-help", renderMessage(line));
  return {
    from,
    to,
    severity,
    message,
    renderMessage: () => element("span", "cm-flowexpr-problem", renderMessage(message), ...help.map(hint)),
    actions: fix && [fixing(fix, from, state)],
  };
}

/** The transaction that underlines `problems` in place of any others, such as those of `preview`, `dryRun` or `check`. */
export function setProblems(state: EditorState, problems: readonly Problem[]): TransactionSpec {
  return setDiagnostics(
    state,
    problems.map((problem) => diagnostic(problem, state)),
  );
}

export function linting(engine: Engine, options: AssistOptions): Extension {
  if (engine.lint === undefined) return [];
  return linter(
    async ({ state }) => {
      const source = state.doc.toString();
      // A field that is not filled in yet is no mistake.
      const problems = source.trim() === "" ? [] : await engine.lint!(source, options);
      return problems.map((problem) => diagnostic(problem, state));
    },
    { delay: PAUSE },
  );
}
