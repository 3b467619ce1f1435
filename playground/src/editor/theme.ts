// The editors' looks. The colours are those of `style.css`, so they follow light and dark.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.string, color: "var(--string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--number)" },
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.function(tags.variableName), color: "var(--accent)" },
  { tag: tags.definition(tags.propertyName), color: "var(--key)" },
  { tag: [tags.comment, tags.separator, tags.bracket], color: "var(--muted)" },
]);

/** CodeMirror's own is an image in a `data:` address, which the page's policy would refuse. */
const underline = (colour: string) => ({
  backgroundImage: "none",
  paddingBottom: "0",
  textDecoration: `underline wavy ${colour}`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

const parts = EditorView.theme({
  "&": { maxHeight: "min(34rem, 58vh)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { padding: "10px 0", minHeight: "4.5rem" },
  ".cm-line": { padding: "0 12px 0 6px" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px", padding: "0 8px" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "var(--selection)",
  },
  "&.cm-focused .cm-matchingBracket": { background: "var(--selection)" },
  ".cm-flowexpr-interpolation": { color: "var(--accent)", background: "var(--hole)" },
  ".cm-placeholder": { color: "var(--muted)", fontFamily: "system-ui, sans-serif" },

  ".cm-lintRange-error": underline("var(--failed)"),
  ".cm-lintRange-warning": underline("var(--running)"),
  ".cm-lintPoint-error:after": { borderBottomColor: "var(--failed)" },
  ".cm-diagnostic": { padding: "8px 10px" },
  ".cm-diagnosticAction": { marginTop: "6px", marginLeft: "0", padding: "3px 10px" },
  ".cm-diagnostic-error": { borderLeft: "3px solid var(--failed)" },
  ".cm-diagnostic-warning": { borderLeft: "3px solid var(--running)" },

  ".cm-tooltip": {
    maxWidth: "min(30rem, 90vw)",
    border: "1px solid var(--border)",
    borderRadius: "6px",
    background: "var(--panel)",
    boxShadow: "0 6px 20px #0003",
    overflowWrap: "anywhere",
  },
  ".cm-tooltip-section:not(:first-child)": { borderTop: "1px solid var(--border)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    minWidth: "15rem",
    maxHeight: "min(15em, 22vh)",
    fontFamily: "var(--mono)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--selection)", color: "inherit" },
  ".cm-completionMatchedText": { color: "var(--accent)", fontWeight: "bold", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "1em", color: "var(--muted)", fontStyle: "normal" },

  "code, pre, strong": { fontFamily: "var(--mono)" },
  ".cm-flowexpr-card pre": { color: "var(--key)" },
  ".cm-flowexpr-kind, .cm-flowexpr-help": { color: "var(--muted)" },
});

export const theme = [parts, syntaxHighlighting(colours)];
