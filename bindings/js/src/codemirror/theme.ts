// The least that makes the extension's own elements readable. Any theme of the editor's wins over it.

import { EditorView } from "@codemirror/view";

export const theme = EditorView.baseTheme({
  ".cm-flowexpr-interpolation": { borderRadius: "3px" },
  "&light .cm-flowexpr-interpolation": { color: "#4338ca", background: "#4f46e512" },
  "&dark .cm-flowexpr-interpolation": { color: "#a5a8ff", background: "#a5a8ff1c" },

  ".cm-flowexpr-card": { display: "grid", gap: "6px", maxWidth: "30rem", padding: "8px 10px" },
  ".cm-flowexpr-card p, .cm-flowexpr-card pre": { margin: "0", whiteSpace: "pre-wrap", overflowWrap: "anywhere" },
  ".cm-completionInfo .cm-flowexpr-card": { padding: "5px 0" },
  ".cm-flowexpr-kind": { fontStyle: "italic" },
  ".cm-flowexpr-help": { display: "block" },

  // With no room beside the list, CodeMirror puts a description over it, by an inline style. This puts it past the list.
  ".cm-completionInfo[class*='-narrow']": {
    inset: "calc(100% + 4px) 0 auto !important",
    width: "auto !important",
    maxWidth: "none !important",
  },
  // Little of it may be on the screen, so what a name does comes before its signatures.
  ".cm-completionInfo[class*='-narrow'] .cm-flowexpr-card pre": { order: "1" },
  ".cm-tooltip-above > .cm-completionInfo[class*='-narrow']": { inset: "auto 0 calc(100% + 4px) !important" },
});
