// A dry run: how it ended, and what each step did.

import { compile, type DryRun, type Report, type StepReport } from "flowexpr";

import { type Child, html, prose } from "../dom.js";
import { reasons } from "./explanation.js";
import { failureView, heading } from "./result.js";

const MOST_STEPS = 200;
const MOST_LAID_OUT = 2_000;

const identity = compile("value");

/** `JSON.stringify` would throw for a large int, which is a `BigInt`. */
function json(value: unknown): string {
  return identity.evalJson({ value });
}

/** A map with a line for each entry, and any other value on one. */
function entries(value: unknown): Child[] {
  const text = json(value);
  if (!text.startsWith('{"') || text.length > MOST_LAID_OUT) return [text];
  const line = ([key, field]: [string, unknown]) => html("div", "", html("span", "key", `${key}: `), json(field));
  return Object.entries(value as object).map(line);
}

function badge(status: string, text = status): HTMLElement {
  return html("span", `badge ${status}`, text);
}

export function runView({ report, differences, problems }: DryRun): Child[] {
  if (!report) {
    const isSound = problems.workflow.every(({ severity }) => severity !== "error");
    return failureView(`None: the ${isSound ? "scenario" : "workflow"} has an error.`);
  }
  const { status, error, output } = report;
  const verdict =
    differences && (differences.length ? badge("running", "not as expected") : badge("met", "as expected"));
  const top = heading("Result", badge(status), verdict);
  if (error) return [top, html("p", "body", prose(error.step ? `\`${error.step}\`: ${error.message}` : error.message))];
  if (status === "running") return [top, html("p", "body none", "None yet: the run waits for a step's result.")];
  return [
    top,
    output === null ? html("p", "body none", "The run has no output.") : html("pre", "body value", ...entries(output)),
  ];
}

function step({ id, status, params, delay, reason, next, error, explanations = [] }: StepReport): HTMLElement {
  const notes = [delay && `after ${delay}`, reason, error?.message, next && `went to \`${next}\``]
    .filter(Boolean)
    .join("; ");
  return html(
    "li",
    "",
    badge(status),
    html(
      "div",
      "",
      html("div", "", html("strong", "", id), " ", html("span", "muted", prose(notes))),
      params !== null && html("pre", "", ...entries(params)),
      ...explanations.map((explanation) => {
        const [summary, tree] = reasons(explanation);
        return tree ? html("details", "", html("summary", "", summary), tree) : summary;
      }),
    ),
  );
}

export function stepsView(report?: Report): Child[] {
  if (!report?.steps.length) return [];
  const unlisted = report.steps.length - MOST_STEPS;
  const steps = report.steps.slice(0, MOST_STEPS).map(step);
  return [
    heading("Steps"),
    html("ol", "steps", ...steps),
    unlisted > 0 && html("p", "body none", `and ${unlisted} more`),
  ];
}
