// Colours for the texts. They only guess; what a text means is for the engine to say.

import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";

import { hasJsonPrograms, type State } from "../state.js";
import { holes } from "./marks.js";

const TOKENS: [RegExp, string | null][] = [
  [/^r(["']).*?(?:\1|$)/, "string"],
  [/^(["'])(?:\\.|(?!\1)[^\\])*\1?/, "string"],
  [/^\d[\w.]*/, "number"],
  [/^(?:true|false|null|none)\b/i, "number"],
  [/^(?:and|or|not|in|is|if|else)\b/, "keyword"],
  [/^\|\||^\.\w+/, null],
  [/^\| *[\w.]+|^\w+(?=\()/, "variableName.function"],
  [/^\w+|^./s, null],
];

const expression = StreamLanguage.define({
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

/** JSON is YAML too. */
export const DATA: Extension = yaml();

export function languageOf({ dialect, mode }: State): Extension {
  if (hasJsonPrograms(dialect)) return mode === "workflow" ? DATA : expression;
  if (mode === "expr" || mode === "condition") return expression;
  const hole = dialect === "lemonade" ? /\$\{[^{}]*\}/g : /\{\{.{0,500}?\}\}/g;
  return [mode === "text" ? [] : DATA, Prec.highest(holes(hole))];
}
