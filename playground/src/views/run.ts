// A dry run: how it ended, and what each step did.

import type { Difference, Fault, Problem } from "flowexpr";

import { type Child, clipped, html, prose } from "../dom.js";
import type { Played } from "../engine/answers.js";
import type { Step } from "../engine/steps.js";
import { reasons } from "./explanation.js";
import { failureView, heading, scrollable } from "./result.js";

const MOST_NOTES = 20;

/** A key at the start of a line of YAML. */
const KEY = /(?<=^[ -]{0,40})([\w.-]+:)(?= |$)/m;

function yaml(className: string, text: string): HTMLElement {
  const parts = clipped(text).split(KEY);
  return scrollable(className, ...parts.map((part, index) => (index % 2 ? html("span", "key", part) : part)));
}

/** The message of a step that the scenario fails is the user's own text, and not a sentence of the engine's. */
function cause({ code, message }: Fault): Child {
  return code === "failed" ? message : prose(message);
}

function described(fault: Fault): Child[] {
  return [Boolean(fault.step) && html("code", "", `${fault.step}: `), cause(fault)];
}

export function unmet({ path, expected, actual, span }: Difference): Problem {
  const message = `\`${path}\`: expected ${expected}, got ${actual}`;
  return { severity: "warning", code: "expect", message, help: [], span };
}

function badge(status: string, text = status): HTMLElement {
  return html("span", `badge ${status}`, text);
}

export function runView({ run, differences, problems }: Played): Child[] {
  if (!run) {
    const isSound = problems.workflow.every(({ severity }) => severity !== "error");
    return failureView(`None: the ${isSound ? "scenario" : "workflow"} has an error.`);
  }
  const verdict =
    differences && (differences.length ? badge("running", "not as expected") : badge("met", "as expected"));
  const notes = run.warnings.slice(0, MOST_NOTES).map(described);
  return [
    heading("Result", badge(run.status), verdict),
    ending(run),
    notes.length > 0 && html("ul", "notes", ...notes.map((note) => html("li", "", ...note))),
  ];
}

function ending({ status, reason, error, output }: NonNullable<Played["run"]>): HTMLElement {
  if (error) return html("p", "body", ...described(error));
  if (reason) return html("p", "body", prose(reason));
  if (status === "running") return html("p", "body none", "None yet: the run waits for a step's result.");
  return output ? yaml("body value", output) : html("p", "body none", "The run has no output.");
}

function step({ id, status, depth, leg, params, delay, reason, next, error, explanations = [] }: Step): HTMLElement {
  const notes = [
    leg,
    delay && `after ${delay}`,
    reason && prose(reason),
    error && cause(error),
    next && prose(`went to \`${next}\``),
  ]
    .filter(Boolean)
    .flatMap((note) => ["; ", note]);
  const item = html(
    "li",
    "",
    badge(status),
    html(
      "div",
      "",
      html("div", "", html("strong", "", id), notes.length > 0 && html("span", "muted", ": ", ...notes.slice(1))),
      params !== "" && yaml("", params),
      ...explanations.map((explanation) => {
        const [summary, tree] = reasons(explanation);
        return tree ? html("details", "", html("summary", "", summary), tree) : summary;
      }),
    ),
  );
  item.style.setProperty("--depth", String(depth));
  return item;
}

export function stepsView(run: Played["run"]): Child[] {
  if (!run?.steps.length) return [];
  const { steps, unlisted } = run;
  return [html("ol", "steps", ...steps.map(step)), unlisted > 0 && html("p", "body none", `and ${unlisted} more`)];
}
