// What a source gave.

import type { Preview } from "flowexpr";

import { type Child, html, prose } from "../dom.js";

function fact(name: string, value: string): HTMLElement {
  return html("span", `fact ${name}`, `${name} `, html("code", "", value));
}

export function heading(title: string, ...facts: Child[]): HTMLElement {
  return html("div", "heading", html("h2", "", title), ...facts);
}

/** Text that may be long enough to scroll, which a keyboard can do only if it can get there. */
export function scrollable(className: string, ...children: Child[]): HTMLElement {
  const text = html("pre", className, ...children);
  const isLong = text.textContent.length > 300 || text.textContent.split("\n").length > 12;
  return isLong ? Object.assign(text, { tabIndex: 0 }) : text;
}

export function failureView(reason: string, ...facts: Child[]): Child[] {
  return [heading("Result", ...facts), html("p", "body none", prose(reason))];
}

export function resultView({ result, fuel, problems }: Preview): Child[] {
  const title = "The work that the run took. Each run has a budget of it, so none can go on for ever.";
  const burned = fuel !== undefined && Object.assign(fact("fuel", fuel.toLocaleString("en")), { title });
  if (result) return [heading("Result", fact("type", result.type), burned), scrollable("body value", result.text)];
  if (burned) return failureView("None: the run failed.", burned);
  return failureView(problems.context.length ? "None: the context cannot be read." : "None: the source has an error.");
}
