// The engine's completion and hover, in CodeMirror's terms.

import * as popup from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { activateHover, type EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { complete, completeFile, type Completion, type Hover, hover, hoverFile } from "flowexpr";

import { html, prose } from "../dom.js";
import type { State } from "../state.js";

/** What a user has just typed when a list that was not asked for is welcome. */
const INVITING = /(?:[\w.]|\| ?|(?:\[|[=!]= ?)["']|\$\{)$/;

function completionsAt(offset: number, { dialect, mode, source, data }: State): Completion[] {
  if (mode === "workflow") return completeFile(source, offset, { dialect });
  return complete(source, offset, { dialect, mode, context: data });
}

function nameAt(offset: number, { dialect, mode, source, data }: State): Hover | null {
  if (mode === "workflow") return hoverFile(source, offset, { dialect });
  return hover(source, offset, { dialect, mode, context: data });
}

function card({ kind, label, detail, documentation }: Hover): HTMLElement {
  const paragraphs = documentation.split("\n\n").filter(Boolean);
  return html(
    "div",
    "card",
    html("div", "", html("span", "kind", kind), " ", html("strong", "", label)),
    html("pre", "", detail),
    ...paragraphs.map((paragraph) => html("p", "", prose(paragraph))),
  );
}

function option(completion: Completion): popup.Completion {
  const { label, detail, documentation, insert, span } = completion;
  if (documentation) return { label, apply, info: () => card(completion) };
  return { label, apply, detail };

  function apply(view: EditorView): void {
    view.dispatch(popup.insertCompletionText(view.state, insert, ...span));
  }
}

export function assistance(current: () => State): Extension {
  function offer(context: popup.CompletionContext): popup.CompletionResult | null {
    const offered = context.explicit || context.matchBefore(INVITING) ? completionsAt(context.pos, current()) : [];
    if (offered.length === 0) return null;
    // A key that needs brackets replaces the dot too, which is no part of the word to match.
    const [start] = offered[0].span;
    const from = context.state.sliceDoc(start, start + 1) === "." ? start + 1 : start;
    return { from: Math.min(from, context.pos), options: offered.map(option) };
  }

  const tooltip = hoverTooltip(
    (_, offset) => {
      const name = nameAt(offset, current());
      return name && { pos: name.span[0], end: name.span[1], create: () => ({ dom: card(name) }) };
    },
    { hideOn: ({ docChanged, selection }) => docChanged || Boolean(selection) },
  );

  function describe(view: EditorView): boolean {
    activateHover(view, view.state.selection.main.head, 1, { tooltip, until: ({ selection }) => Boolean(selection) });
    return true;
  }

  return [
    // Among equal matches, the engine's order stands.
    popup.autocompletion({ override: [offer], icons: false, compareCompletions: () => 0 }),
    tooltip,
    keymap.of([{ key: "Ctrl-i", run: describe }]),
  ];
}
