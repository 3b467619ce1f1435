// Making elements. A string always becomes a text node, and the page's policy refuses markup from anywhere else.

import { renderMessage } from "flowexpr/codemirror";

/** `false` and `undefined` stand for nothing, so that a part can be conditional. */
export type Child = Node | string | false | undefined;

/** More would only slow the page down. */
const MOST_CHARACTERS = 50_000;

export function clipped(text: string): string {
  const excess = text.length - MOST_CHARACTERS;
  return excess > 0 ? `${text.slice(0, MOST_CHARACTERS)}… (${excess.toLocaleString("en")} more characters)` : text;
}

export function fill<E extends Element>(parent: E, ...children: Child[]): E {
  const present = children.filter((child) => child !== false && child !== undefined);
  parent.replaceChildren(...present.map((child) => (typeof child === "string" ? clipped(child) : child)));
  return parent;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: Child[]) {
  return fill(Object.assign(document.createElement(tag), className && { className }), ...children);
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, ...children);
}

export function button(className: string, onclick: () => void, ...children: Child[]): HTMLButtonElement {
  return Object.assign(html("button", className, ...children), { type: "button", onclick });
}

/** A sentence of the engine's, which puts code between backticks. */
export function prose(text: string): HTMLElement {
  return renderMessage(clipped(text));
}

export function byId<E extends HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

/** Makes a change, and scrolls so that what has the focus stays where it was, however much the parts above it grow. */
export function keepingFocusInPlace(change: () => void): void {
  const focused = document.activeElement;
  const before = focused?.closest("main") ? focused.getBoundingClientRect().top : undefined;
  change();
  if (before !== undefined && focused!.isConnected) scrollBy(0, focused!.getBoundingClientRect().top - before);
}

/** Shows a message under the header, or with an empty one takes it away. */
export function notify(message: string): void {
  keepingFocusInPlace(() => fill(byId("notice"), message !== "" && prose(message)));
}
