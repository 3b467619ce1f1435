// What the page asks of the engine. This runs in a worker, so each answer is plain data, and no more than the page shows.

import * as engine from "flowexpr/bare";

import type { State } from "../state.js";
import { type Drawing, layOut } from "./layout.js";
import { listSteps, type Step } from "./steps.js";

const MOST_STEPS = 200;
const MOST_PROBLEMS = 200;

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

/** The dialect that `flowexpr check` would find for the file, unless that is the chosen one. */
function otherDialect({ dialect, source }: State): engine.Dialect | undefined {
  const found = engine.dryRun(source, "").dialect;
  // A variant, such as `flow-core`, reads the files of the dialect that it is named after.
  return found && !`${dialect}-`.startsWith(`${found}-`) ? found : undefined;
}

/** The errors of a file that is read in the wrong dialect would only mislead. */
function problemsOfFile(state: State, problems: engine.Problem[]): engine.Problem[] {
  const other = problems.some(({ severity }) => severity === "error") && otherDialect(state);
  if (!other) return gravest(problems);
  const message = `this is a file of \`${other}\`, but the chosen dialect is \`${state.dialect}\``;
  return [{ severity: "error", code: "dialect", message, help: [`choose \`${other}\` under Dialect`], span: [0, 0] }];
}

function cellOf(scenario: string): string | undefined {
  return scenario.match(/^cell: *["']?([^\s"']+)/m)?.[1];
}

/** The command line has an option for the cell of an organism, but here only the scenario can name it. */
function problemsOfScenario({ data }: State, problems: engine.Problem[]): engine.Problem[] {
  const help = ["start the scenario with `cell: NAME`, and then press the button for a first scenario"];
  return gravest(problems).map((problem) =>
    problem.code === "cell" && !cellOf(data) ? { ...problem, help } : problem,
  );
}

function play(state: State, masks: boolean): Played {
  const { dialect, source, data } = state;
  const played = engine.dryRun(source, data, { dialect, explain: true, secrets: masks && [] });
  const { problems, differences, report, texts, graph } = played;
  return {
    problems: {
      workflow: problemsOfFile(state, problems.workflow),
      scenario: problemsOfScenario(state, problems.scenario),
    },
    differences: differences?.slice(0, MOST_PROBLEMS),
    run: report && {
      ...report,
      output: texts!.output,
      steps: listSteps(dialect, report.steps.slice(0, MOST_STEPS), texts!.params),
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

function completeScenario({ dialect, source, data }: State, offset: number): engine.Completion[] {
  // The key that names the workflow's file means nothing here.
  const namesFile = ({ label, span: [start] }: engine.Completion) =>
    label === "workflow" && (start === 0 || data[start - 1] === "\n");
  return engine.completeScenario(source, data, offset, { dialect }).filter((offered) => !namesFile(offered));
}

export const answers = {
  dialects: engine.dialects,
  preview,
  play,
  complete,
  hover,
  completeScenario,
  firstScenario: ({ dialect, source, data }: State) => engine.firstScenario(source, { dialect, cell: cellOf(data) }),
  otherDialect,
};

export type Answers = typeof answers;
