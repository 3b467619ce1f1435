// The steps of a report, as the page lists them.

import type { Dialect, StepReport } from "flowexpr";

export interface Step extends Omit<StepReport, "params"> {
  /** As YAML. */
  params: string;
  /** How many jobs, legs, loops or groups it lies in. */
  depth: number;
  /** For one leg of a job, the values that it has of the job's matrix. */
  leg?: string;
}

/** The id of a job's leg or step, of a loop's item or round, or of an attempt goes on from that of the whole. */
function isPartOf(part: StepReport, whole: StepReport): boolean {
  return part.id.startsWith(whole.id) && /^[.[#/@]/.test(part.id.slice(whole.id.length));
}

function legOf({ id }: StepReport, job?: StepReport): string | undefined {
  if (!Array.isArray(job?.matrix)) return undefined;
  const values: object = job.matrix.find((_, index) => id === `${job.id}[${index}]`) ?? {};
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(values)
    .map(([key, value]) => `${key}: ${text(value)}`)
    .join(", ");
}

/** Leaves out what says nothing. On GitHub every step has an `env`, even if it is empty. */
function withoutEmpty(params: string, dialect: Dialect): string {
  const rest = dialect === "github" ? params.replace(/(^|\n)env: \{\}$/m, "") : params;
  return rest === "{}" ? "" : rest;
}

/** `params` has the text of each step's parameters. */
export function listSteps(dialect: Dialect, steps: StepReport[], params: string[]): Step[] {
  let wholes: StepReport[] = [];
  return steps.map((step, index) => {
    const around = wholes.filter((whole) => isPartOf(step, whole));
    wholes = [...around, step];
    const [depth, leg] = [around.length, legOf(step, around.at(-1))];
    return { ...step, params: withoutEmpty(params[index], dialect), depth, leg };
  });
}
