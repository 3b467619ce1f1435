// Wraps long lines, and indents their rest so that the nesting stays readable.

import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator } from "@codemirror/view";

const indents = new MatchDecorator({
  regexp: /^ {0,16}./g,
  decorate(add, from, to) {
    const indent = to - from + 1;
    const style = `padding-left: calc(6px + ${indent}ch); text-indent: -${indent}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

export const wrapping: Extension = [
  EditorView.lineWrapping,
  EditorView.decorations.of((view) => indents.createDeco(view)),
];
