// Colours for a source. They must not wait for the engine, so they only guess what a text means.

import { defaultHighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator } from "@codemirror/view";

import type { AssistOptions } from "../assist.js";

const TOKENS: [RegExp, string | null][] = [
  [/^r(["']).*?(?:\1|$)/, "string"],
  [/^(["'])(?:\\.|(?!\1)[^\\])*\1?/, "string"],
  [/^\d[\w.]*/, "number"],
  [/^(?:true|false)\b/i, "bool"],
  [/^(?:null|none)\b/i, "null"],
  [/^(?:and|or|not|in|is|if|else)\b/, "keyword"],
  [/^\|\||^\.\w+/, null],
  // CodeMirror's default style has no colour for a function, but has one for a special name.
  [/^\| *[\w.]+|^\w+(?=\()/, "variableName.function.special"],
  [/^\w+|^./s, null],
];

const expression = StreamLanguage.define({
  name: "flowexpr",
  // The editor hands over one line at a time, and a comment may have several.
  startState: () => ({ isInComment: false }),
  token(stream, state) {
    if (!state.isInComment && !stream.match("/*"))
      return TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null;
    state.isInComment = !stream.match(/^.*?\*\//);
    if (state.isInComment) stream.skipToEnd();
    return "comment";
  },
});

/** How the dialects write an interpolation that do not write `{{ … }}`. */
const INTERPOLATIONS: Record<string, RegExp> = {
  lemonade: /\$\{[^{}]*\}/g,
  github: /\$\{\{.{0,500}?\}\}/g,
};

/** These are marks and no language, so they can lie over one, such as the YAML around a template's strings. */
function interpolations(dialect: string): Extension {
  const regexp = INTERPOLATIONS[dialect] ?? /\{\{.{0,500}?\}\}/g;
  const matcher = new MatchDecorator({ regexp, decoration: Decoration.mark({ class: "cm-flowexpr-interpolation" }) });
  return Prec.highest(EditorView.decorations.of((view) => matcher.createDeco(view)));
}

export function highlighting({ dialect = "flow", mode = "expr" }: AssistOptions): Extension {
  if (mode === "template" || mode === "text") return interpolations(dialect);
  return [expression, syntaxHighlighting(defaultHighlightStyle, { fallback: true })];
}
