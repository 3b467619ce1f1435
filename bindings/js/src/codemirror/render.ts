// The engine's texts as elements. A string always becomes a text node, so none of them can become markup.

import type { Hover } from "../assist.js";

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Code between backticks, or a value in quotes, whose backticks are its own. A value may have been cut short. */
const CODE_OR_VALUE = /`([^`]+)`|"(?:\\.|[^"\\])*"?/gs;

/** Whether `code` ends inside a string, so that the backtick after it belongs to that string. */
function endsInString(code: string): boolean {
  return code.length > 1 && /["']/.test(code.replace(/(["'])(?:\\.|(?!\1)[^\\])*\1/gs, ""));
}

/** A message of the engine's, with each part between backticks as a `code` element. If in doubt, the backticks stay. */
export function renderMessage(message: string): HTMLElement {
  const rendered = element("span", "");
  let end = 0;
  for (const { 0: whole, 1: code, index } of message.matchAll(CODE_OR_VALUE)) {
    if (code === undefined) continue;
    if (endsInString(code)) return element("span", "", message);
    rendered.append(message.slice(end, index), element("code", "", code));
    end = index + whole.length;
  }
  rendered.append(message.slice(end));
  return rendered;
}

/** A name with its type and its documentation. */
export function card({ kind, label, detail, documentation }: Hover): HTMLElement {
  const paragraphs = documentation.split("\n\n").filter(Boolean);
  return element(
    "div",
    "cm-flowexpr-card",
    element("div", "", element("span", "cm-flowexpr-kind", kind), " ", element("strong", "", label)),
    element("pre", "", detail),
    ...paragraphs.map((paragraph) => element("p", "", renderMessage(paragraph))),
  );
}
