// `flowexpr`: everything.

export * from "./lite.js";
export { complete, completeFile, completeScenario, hover, hoverFile, lint, reference } from "../assist.js";
export type { AssistOptions, Completion, Hover, Problem } from "../assist.js";
export { dialects, dryRun, firstScenario, preview } from "../preview.js";
export type { DialectInfo, Difference, DryRun, DryRunOptions, Graph, Preview, PreviewOptions } from "../preview.js";
export { check, Workflow, WorkflowError } from "../workflow.js";
export type {
  CheckOptions,
  Fault,
  Finding,
  Report,
  ResumeOptions,
  Run,
  StartOptions,
  StepReport,
  Task,
} from "../workflow.js";
