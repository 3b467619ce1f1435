// One text: its CodeMirror editor, and its problems, which are underlined in it and listed under it.

import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import type { Fix, Problem, Span } from "flowexpr";
import { setProblems } from "flowexpr/codemirror";

import { button, fill, html, prose } from "../dom.js";
import type { Purpose } from "./purposes.js";
import { theme } from "./theme.js";
import { wrapping } from "./wrapping.js";

const FIRST_LISTED = 8;
/** No keystroke adds more characters than this. */
const MOST_TYPED = 16;

function wording({ message, help }: Problem): HTMLElement {
  return html("span", "wording", prose(message), ...help.map((line) => html("span", "help", prose(line))));
}

/** Whether a whole text has taken the place of the last one, by whatever means it came. */
function isPaste({ changes, state }: ViewUpdate): boolean {
  let added = 0;
  changes.iterChangedRanges((_from, _to, start, end) => (added += end - start));
  return added > MOST_TYPED && state.doc.length - added <= MOST_TYPED;
}

/** Left to itself, Chromium would keep the replaced text's colour in an inline style, against the page's policy. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export class Editor {
  readonly #view: EditorView;
  readonly #heading: HTMLElement;
  readonly #list = html("ul", "problems");
  readonly #purpose = new Compartment();
  readonly #extensions: Extension;

  constructor(section: HTMLElement, onEdit: (isPaste: boolean) => void) {
    const host = html("div", "editor");
    // In a shadow root CodeMirror needs no inline style sheet, which the page's policy would refuse.
    const root = host.attachShadow({ mode: "open" });
    this.#heading = section.querySelector("h2")!;
    section.append(host, this.#list);
    this.#view = new EditorView({ root, parent: root });
    this.#extensions = [
      this.#purpose.of([]),
      [theme, lineNumbers(), drawSelection(), bracketMatching(), history(), wrapping, typingOver],
      autocompletion({ icons: false }),
      // Tab stays unbound, so that it always leaves the editor.
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap.filter(({ key }) => key === "F8")]),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(isPaste(update))),
    ];
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  get length(): number {
    return this.#view.state.doc.length;
  }

  /** Starts afresh, so that undoing cannot bring the text of one draft into another. */
  load(text: string): void {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
    fill(this.#list);
  }

  configure({ title, hint, extension }: Purpose): void {
    fill(this.#heading, title);
    // An editable element takes the focus anyway, but tools that check a page do not all know that.
    const attributes = EditorView.contentAttributes.of({ "aria-label": title, tabindex: "0" });
    this.#view.dispatch({ effects: this.#purpose.reconfigure([extension, placeholder(hint), attributes]) });
  }

  /** This is an edit like any other, so it can be undone. */
  replace(text: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
  }

  show(problems: Problem[]): void {
    this.#view.dispatch(setProblems(this.#view.state, problems));
    const items = problems.map((problem) => this.#item(problem));
    const unlisted = items.length - FIRST_LISTED;
    const listAll = () => {
      fill(this.#list, ...items);
      items[FIRST_LISTED].querySelector("button")!.focus();
    };
    const more = unlisted > 0 && html("li", "", button("more", listAll, `Show ${unlisted} more`));
    fill(this.#list, ...items.slice(0, FIRST_LISTED), more);
  }

  #item(problem: Problem): HTMLElement {
    const { severity, code, span, fix } = problem;
    const { doc } = this.#view.state;
    const { from } = within(this.#view.state, span);
    const line = doc.lineAt(from);
    // Until the next run, the spans are those of a text that is gone.
    const ifCurrent = (act: () => void) => () => this.#view.state.doc === doc && act();
    return html(
      "li",
      severity,
      button("place", ifCurrent(this.#select.bind(this, span)), `${severity} ${line.number}:${from - line.from + 1}`),
      wording(problem),
      fix && button("fix", ifCurrent(this.#mend.bind(this, fix)), "Fix"),
      html("code", "rule", code),
    );
  }

  #select(span: Span): void {
    const { from, to } = within(this.#view.state, span);
    this.#view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.#view.focus();
  }

  #mend({ span, replacement }: Fix): void {
    this.#view.dispatch({ changes: { ...within(this.#view.state, span), insert: replacement } });
    this.#select([span[0], span[0] + replacement.length]);
  }
}

function within({ doc }: EditorState, span: Span): { from: number; to: number } {
  const [from, to] = span.map((offset) => Math.min(offset, doc.length));
  return { from, to };
}
