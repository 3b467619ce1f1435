// Why a run gave what it did: the part that decided, over a tree of all the parts.

import type { Explanation, ExplanationPart } from "flowexpr";

import { type Child, html, prose } from "../dom.js";

function outcome({ status, value, count }: ExplanationPart): string {
  if (status === "omitted") return `… ${count} more`;
  if (status === "hidden") return "… the rest depends on a secret";
  return value ?? status.replace("_", " ");
}

function branch(part: ExplanationPart): HTMLElement {
  const { status, source, iteration, path, parts } = part;
  const place = iteration === undefined ? path && `${path}:` : `#${iteration}`;
  const line = html(
    "div",
    "",
    Boolean(place) && html("span", "muted", `${place} `),
    source !== undefined && html("span", "", source, html("span", "muted", " → ")),
    html("span", `outcome ${status}`, outcome(part)),
  );
  return html("li", "", line, tree(parts));
}

function tree(parts: ExplanationPart[] = []): Child {
  return parts.length > 0 && html("ul", "tree", ...parts.map(branch));
}

export function reasons({ summary, parts }: Pick<Explanation, "summary" | "parts">): Child[] {
  return [html("p", "summary", prose(summary)), tree(parts)];
}

export function explanationView(explanation?: Pick<Explanation, "summary" | "parts">): Child[] {
  return explanation ? [html("div", "body", ...reasons(explanation))] : [];
}
