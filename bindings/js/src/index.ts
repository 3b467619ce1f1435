export * from "./lite.js";
export { check, Workflow, WorkflowError } from "./workflow.js";
export type { CheckOptions, Fault, Finding, Report, Run, StartOptions, StepReport, Task } from "./workflow.js";
