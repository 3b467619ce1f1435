// Runs the texts, and shows what came of it: their problems, the result, the reasons and the graph.

import type { Preview } from "flowexpr";

import { byId, type Child, fill, keepingFocusInPlace } from "./dom.js";
import type { Editor } from "./editor/editor.js";
import type { Played } from "./engine/answers.js";
import { runs } from "./engine/lane.js";
import { MODE_NAMES, type State } from "./state.js";
import { explanationView } from "./views/explanation.js";
import { GraphView } from "./views/graph.js";
import { failureView, resultView } from "./views/result.js";
import { runView, stepsView, unmet } from "./views/run.js";

export class Outcome {
  readonly #graph = new GraphView(byId("graph"));

  constructor(
    private readonly source: Editor,
    private readonly data: Editor,
  ) {}

  /** Marks what is shown as out of date, and gives up the run that is under way. */
  outdate(): void {
    runs.drop();
    byId("result").ariaBusy = "true";
  }

  /** Forgets the zoom of the graph, for texts that have nothing to do with the last ones. */
  reset(): void {
    this.#graph.reset();
  }

  async run(state: State): Promise<void> {
    this.outdate();
    const show = await this.#ask(state).catch(
      // Faults in the texts are problems. This is the engine running out of room, or failing to load.
      (error: Error) => () => this.#showOnly(`None: ${error.message}`),
    );
    if (!show) return;
    keepingFocusInPlace(show);
    byId("result").ariaBusy = "false";
  }

  /** Gives the function that shows the answer, unless a later run has taken the place of this one. */
  async #ask(state: State): Promise<(() => void) | undefined> {
    const masks = byId<HTMLInputElement>("mask").checked;
    if (state.source.trim() === "") {
      return () => this.#showOnly(`None yet: the ${MODE_NAMES[state.mode].toLowerCase()} is empty.`);
    }
    if (state.mode === "workflow") {
      const played = await runs.ask("play", state, masks);
      return played && (() => this.#showPlayed(played));
    }
    const seen = await runs.ask("preview", state, masks);
    return seen && (() => this.#showPreview(seen));
  }

  #showPlayed(played: Played): void {
    this.source.show(played.problems.workflow);
    this.data.show([...played.problems.scenario, ...(played.differences ?? []).map(unmet)]);
    this.#fill(runView(played), "Steps", stepsView(played.run));
    this.#graph.show(played.drawing);
  }

  #showPreview(seen: Preview): void {
    this.source.show(seen.problems.source);
    this.data.show(seen.problems.context);
    this.#fill(resultView(seen), "Explanation", explanationView(seen.explanation));
    this.#graph.show(undefined);
  }

  #showOnly(message: string): void {
    for (const editor of [this.source, this.data]) editor.show([]);
    this.#fill(failureView(message), "", []);
    this.#graph.show(undefined);
  }

  #fill(result: Child[], title: string, reasons: Child[]): void {
    fill(byId("result"), ...result);
    fill(byId("explanation").querySelector("h2")!, title);
    fill(byId("reasons"), ...reasons);
    byId("explanation").hidden = reasons.length === 0;
  }
}
