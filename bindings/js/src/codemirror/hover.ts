// Describes the name under the pointer, or at the caret.

import { type EditorState, type Extension, Prec } from "@codemirror/state";
import { activateHover, type EditorView, hoverTooltip, keymap, logException, type Tooltip } from "@codemirror/view";

import type { AssistOptions } from "../assist.js";
import type { Engine } from "./engine.js";
import { card } from "./render.js";

export function hovering(engine: Engine, options: AssistOptions): Extension {
  async function ask({ doc }: EditorState, offset: number): Promise<Tooltip | null> {
    const name = await engine.hover(doc.toString(), offset, options);
    return name && { pos: name.span[0], end: name.span[1], create: () => ({ dom: card(name) }) };
  }

  let answer: Tooltip | null = null;
  const tooltip = hoverTooltip((view, offset) => answer ?? ask(view.state, offset), { hideOnChange: true });

  /** CodeMirror drops an awaited tooltip at any update, such as new problems. So it is told only once the answer is here. */
  async function describe(view: EditorView): Promise<void> {
    const { doc, selection } = view.state;
    const found = await ask(view.state, selection.main.head);
    if (!found || view.state.doc !== doc || !view.state.selection.eq(selection)) return;
    answer = found;
    activateHover(view, selection.main.head, 1, { tooltip });
    answer = null;
  }

  function run(view: EditorView): boolean {
    describe(view).catch((error) => logException(view.state, error));
    return true;
  }

  // The default keymap has a use for this key too.
  return [tooltip, Prec.high(keymap.of([{ key: "Ctrl-i", run }]))];
}
