// Describes the name under the pointer, or at the caret.

import { type Extension, Prec } from "@codemirror/state";
import { activateHover, type EditorView, hoverTooltip, keymap } from "@codemirror/view";

import type { AssistOptions } from "../assist.js";
import type { Engine } from "./engine.js";
import { card } from "./render.js";

export function hovering(engine: Engine, options: AssistOptions): Extension {
  const tooltip = hoverTooltip(
    async (view, offset) => {
      const name = await engine.hover(view.state.doc.toString(), offset, options);
      return name && { pos: name.span[0], end: name.span[1], create: () => ({ dom: card(name) }) };
    },
    { hideOn: ({ docChanged, selection }) => docChanged || Boolean(selection) },
  );

  function describe(view: EditorView): boolean {
    activateHover(view, view.state.selection.main.head, 1, { tooltip, until: ({ selection }) => Boolean(selection) });
    return true;
  }

  // The default keymap has a use for this key too.
  return [tooltip, Prec.high(keymap.of([{ key: "Ctrl-i", run: describe }]))];
}
