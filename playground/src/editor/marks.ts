// Decorations that follow from the text in view alone.

import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator } from "@codemirror/view";

function marking(config: ConstructorParameters<typeof MatchDecorator>[0]): Extension {
  const matcher = new MatchDecorator(config);
  return EditorView.decorations.of((view) => matcher.createDeco(view));
}

/** Marks interpolations. */
export function holes(regexp: RegExp): Extension {
  return marking({ regexp, decoration: Decoration.mark({ class: "hole" }) });
}

/** Wraps long lines, and indents their rest so that the nesting stays readable. */
export const wrapping: Extension = [
  EditorView.lineWrapping,
  marking({
    regexp: /^ {0,16}./g,
    decorate(add, from, to) {
      const indent = to - from + 1;
      add(
        from,
        from,
        Decoration.line({ attributes: { style: `padding-left: calc(6px + ${indent}ch); text-indent: -${indent}ch` } }),
      );
    },
  }),
];
