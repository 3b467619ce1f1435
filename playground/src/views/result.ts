// What a source gave.

import type { Preview } from "flowexpr";

import { type Child, html, prose } from "../dom.js";

export function fact(name: string, value: string): HTMLElement {
  return html("span", `fact ${name}`, `${name} `, html("code", "", value));
}

export function heading(title: string, ...facts: Child[]): HTMLElement {
  return html("div", "heading", html("h2", "", title), ...facts);
}

export function failureView(reason: string, ...facts: Child[]): Child[] {
  return [heading("Result", ...facts), html("p", "body none", prose(reason))];
}

export function resultView({ result, fuel, problems }: Preview): Child[] {
  const burned = fuel !== undefined && fact("fuel", fuel.toLocaleString("en"));
  if (result) return [heading("Result", fact("type", result.type), burned), html("pre", "body value", result.text)];
  if (burned) return failureView("None: the run failed.", burned);
  return failureView(problems.context.length ? "None: the context cannot be read." : "None: the source has an error.");
}
