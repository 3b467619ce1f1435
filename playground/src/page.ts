// Joins the choices, the editors and the views.

import { type Dialect, dryRun, preview } from "flowexpr";

import { byId, fill, notify } from "./dom.js";
import { assistance } from "./editor/assistance.js";
import { Editor } from "./editor/editor.js";
import { DATA, languageOf } from "./editor/languages.js";
import { type Example, EXAMPLES } from "./examples.js";
import { fromFragment, toFragment } from "./link.js";
import { DIALECTS, isSame, MODE_NAMES, modesOf, type State } from "./state.js";
import { explanationView } from "./views/explanation.js";
import { graphView } from "./views/graph.js";
import { failureView, resultView } from "./views/result.js";
import { runView, stepsView } from "./views/run.js";

/** The pause in typing after which the page runs, in milliseconds. */
const PAUSE = 80;

const [dialects, modes, examples] = ["dialect", "mode", "example"].map((id) => byId<HTMLSelectElement>(id));
const source = new Editor(byId("source"), edited, assistance(current));
const data = new Editor(byId("data"), edited);
let pending: number | undefined;

function current(): State {
  return {
    dialect: dialects.value as Dialect,
    mode: modes.value as State["mode"],
    source: source.text,
    data: data.text,
  };
}

function edited(): void {
  clearTimeout(pending);
  pending = setTimeout(change, PAUSE);
}

/** Moves on from the state that the address and the notice are about. */
function change(state?: State): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  notify("");
  if (state) load(state);
  else run();
}

function load(state: State): void {
  dialects.value = state.dialect;
  fill(modes, ...modesOf(state.dialect).map((mode) => new Option(MODE_NAMES[mode], mode))).value = state.mode;
  const own = Object.assign(new Option("Your own", ""), { disabled: true, hidden: true });
  fill(examples, ...EXAMPLES[state.dialect].map(({ name }) => new Option(name)), own);
  source.load(MODE_NAMES[state.mode], languageOf(state), state.source);
  data.load(state.mode === "workflow" ? "Scenario" : "Context", DATA, state.data);
  clearTimeout(pending);
  run();
}

function run(): void {
  const state = current();
  const { dialect, mode } = state;
  examples.value = EXAMPLES[dialect].find((known) => isSame({ dialect, ...known }, state))?.name ?? "";
  const [result, explanation, graph] = ["result", "explanation", "graph"].map(byId);
  try {
    if (mode === "workflow") {
      const played = dryRun(state.source, state.data, { dialect, explain: true });
      source.show(played.problems.workflow);
      data.show(played.problems.scenario, played.differences);
      fill(result, ...runView(played));
      fill(explanation, ...stepsView(played.report));
      fill(graph, ...graphView(played.graph));
    } else {
      const seen = preview(state.source, state.data, { dialect, mode });
      source.show(seen.problems.source);
      data.show(seen.problems.context);
      fill(result, ...resultView(seen));
      fill(explanation, ...explanationView(seen.explanation));
      fill(graph);
    }
  } catch (error) {
    // Faults in the texts are problems. This is the engine or the page running out of room.
    for (const editor of [source, data]) editor.show([]);
    for (const section of [explanation, graph]) fill(section);
    fill(result, ...failureView(String(error)));
  }
}

/** The first example of the chosen dialect that `fits`, or else its first of all. */
function example(fits: (example: Example) => boolean): State {
  const dialect = dialects.value as Dialect;
  return { dialect, ...(EXAMPLES[dialect].find(fits) ?? EXAMPLES[dialect][0]) };
}

async function followLink(): Promise<void> {
  const fragment = location.hash.slice(1);
  const state = await fromFragment(fragment);
  load(state ?? example(() => true));
  notify(fragment && !state ? "This link is damaged or incomplete, so here is an example instead." : "");
}

async function share(): Promise<void> {
  clearTimeout(pending);
  run();
  const fragment = await toFragment(current());
  if (!fragment) return notify("These texts are too long for a link.");
  history.replaceState(null, "", `#${fragment}`);
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied. It holds both texts, with any secrets in them.");
  } catch {
    notify("The link is in the address bar. It holds both texts, with any secrets in them.");
  }
}

fill(dialects, ...DIALECTS.map((dialect) => new Option(dialect)));
dialects.onchange = () => change(example(({ mode }) => mode === modes.value));
examples.onchange = () => change(example(({ name }) => name === examples.value));
modes.onchange = () => {
  const state = current();
  // A workflow is no source of any other mode, nor a scenario a context.
  const keepsTexts = state.mode !== "workflow" && source.title !== MODE_NAMES.workflow;
  change(keepsTexts ? state : { ...example(({ mode }) => mode === state.mode), mode: state.mode });
};
byId("share").onclick = share;
addEventListener("hashchange", followLink);

await followLink();
document.querySelector("main")!.hidden = false;
