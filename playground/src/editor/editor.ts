// One text: its CodeMirror editor, and its problems, which are underlined in it and listed under it.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, type EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { Difference, Fix, Problem, Span } from "flowexpr";

import { button, fill, html, prose } from "../dom.js";
import { wrapping } from "./marks.js";
import { theme } from "./theme.js";

const MOST_LISTED = 8;

function unmet({ path, expected, actual, span }: Difference): Problem {
  const message = `\`${path}\`: expected ${expected}, got ${actual}`;
  return { severity: "warning", code: "expect", message, help: [], span };
}

function wording({ message, help }: Problem): HTMLElement {
  return html("span", "wording", prose(message), ...help.map((line) => html("span", "help", prose(line))));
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

  constructor(section: HTMLElement, onEdit: () => void, extensions: Extension = []) {
    const host = html("div", "editor");
    // In a shadow root CodeMirror needs no inline style sheet, which the page's policy would refuse.
    const root = host.attachShadow({ mode: "open" });
    this.#heading = section.querySelector("h2")!;
    section.append(host, this.#list);
    this.#view = new EditorView({
      root,
      parent: root,
      extensions: [
        extensions,
        this.#purpose.of([]),
        [theme, lineNumbers(), drawSelection(), bracketMatching(), history(), wrapping, typingOver],
        // Tab stays unbound, so that it always leaves the editor.
        keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap.filter(({ key }) => key === "F8")]),
        EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
      ],
    });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  get title(): string {
    return this.#heading.textContent;
  }

  /** Replacing the text is an edit like any other, so it can be undone. */
  load(title: string, language: Extension, text: string): void {
    fill(this.#heading, title);
    const effects = this.#purpose.reconfigure([language, EditorView.contentAttributes.of({ "aria-label": title })]);
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch(text === this.text ? { effects } : { effects, changes, selection: { anchor: 0 } });
    this.#view.scrollDOM.scrollTop = 0;
  }

  show(found: Problem[], differences: Difference[] = []): void {
    const [problems, state] = [[...found, ...differences.map(unmet)], this.#view.state];
    const diagnostics = problems.map((problem) => {
      const { severity, message, span } = problem;
      return { ...within(state, span), severity, message, renderMessage: () => wording(problem) };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
    const unlisted = problems.length - MOST_LISTED;
    const listed = problems.slice(0, MOST_LISTED).map((problem) => this.#item(problem));
    fill(this.#list, ...listed, unlisted > 0 && html("li", "help", `and ${unlisted} more`));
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
