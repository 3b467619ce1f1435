// What the page asks of the engine. This runs in a worker, so each answer is plain data, and no more than the page shows.

import * as engine from "flowexpr/bare";

import type { State } from "../state.js";
import { type Drawing, layOut } from "./layout.js";

const MOST_STEPS = 200;
const MOST_PROBLEMS = 200;

/** A step's entry in the report, with its parameters as text. */
export type Step = Omit<engine.StepReport, "params"> & { params: string };

export interface Played extends Pick<engine.DryRun, "problems" | "differences"> {
  run?: Omit<engine.Report, "output" | "steps"> & { output: string; steps: Step[]; unlisted: number };
  drawing?: Drawing | "too large";
}

/** Errors come first, so that no number of warnings can hide one. */
function gravest(problems: engine.Problem[]): engine.Problem[] {
  const of = (wanted: string) => problems.filter(({ severity }) => severity === wanted);
  return [...of("error"), ...of("warning")].slice(0, MOST_PROBLEMS);
}

function preview({ dialect, mode, source, data }: State, masks: boolean): engine.Preview {
  const seen = engine.preview(source, data, { dialect, mode: mode as engine.Mode, secrets: masks && [] });
  return { ...seen, problems: { ...seen.problems, source: gravest(seen.problems.source) } };
}

function play({ dialect, source, data }: State, masks: boolean): Played {
  const played = engine.dryRun(source, data, { dialect, explain: true, secrets: masks && [] });
  const { problems, differences, report, texts, graph } = played;
  return {
    problems: { workflow: gravest(problems.workflow), scenario: gravest(problems.scenario) },
    differences: differences?.slice(0, MOST_PROBLEMS),
    run: report && {
      ...report,
      output: texts!.output,
      steps: report.steps.slice(0, MOST_STEPS).map((step, index) => ({ ...step, params: texts!.params[index] })),
      unlisted: Math.max(0, report.steps.length - MOST_STEPS),
    },
    drawing: graph?.steps.length ? layOut(graph) : undefined,
  };
}

function complete({ dialect, mode, source, data }: State, offset: number): engine.Completion[] {
  if (mode === "workflow") return engine.completeFile(source, offset, { dialect });
  return engine.complete(source, offset, { dialect, mode, context: data });
}

function hover({ dialect, mode, source, data }: State, offset: number): engine.Hover | null {
  if (mode === "workflow") return engine.hoverFile(source, offset, { dialect });
  return engine.hover(source, offset, { dialect, mode, context: data });
}

export const answers = {
  dialects: engine.dialects,
  preview,
  play,
  complete,
  hover,
  completeScenario: ({ dialect, source, data }: State, offset: number) =>
    engine.completeScenario(source, data, offset, { dialect }),
  firstScenario: ({ dialect, source, data }: State) =>
    engine.firstScenario(source, { dialect, cell: data.match(/^cell: *["']?([^\s"']+)/m)?.[1] }),
  detect: (source: string) => engine.dryRun(source, "").dialect,
};

export type Answers = typeof answers;
