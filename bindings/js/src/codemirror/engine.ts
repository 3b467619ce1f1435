import type { AssistOptions, Completion, Hover, Problem } from "../assist.js";

/** What the extension asks. Each answer may come at once or as a promise. */
export interface Engine {
  complete(source: string, offset: number, options: AssistOptions): Completion[] | Promise<Completion[]>;
  hover(source: string, offset: number, options: AssistOptions): Hover | null | Promise<Hover | null>;
  /** Leave it out to show only what you give to `setProblems`. */
  lint?(source: string, options: AssistOptions): Problem[] | Promise<Problem[]>;
}
