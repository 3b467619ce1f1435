// Joins the choices, the editors, the drafts and the engine. No choice and no step in the history loses a user's text.

import type { Dialect } from "flowexpr";

import { exampleAt, onChoice, rename, showChoices } from "./choices.js";
import { byId, notify } from "./dom.js";
import { deleteDraft, hasUnstoredDrafts } from "./drafts.js";
import { dataPurpose, sourcePurpose } from "./editor/purposes.js";
import { Editor } from "./editor/editor.js";
import { commands } from "./engine/lane.js";
import { exampleFor, isExampleData } from "./examples.js";
import { toFragment } from "./link.js";
import { Outcome } from "./outcome.js";
import { changed, currentPlace, type Place, stay, visit } from "./place.js";
import { isSame, modesOf, type State } from "./state.js";

/** The pause in typing after which the page runs, in milliseconds. */
const PAUSE = 80;
/** Saving holds up the page for longer the more there is, so it waits a further millisecond for this many characters. */
const CHARACTERS_TO_WAIT = 500;
const KEPT = "Your own texts are kept: they are under Open, and Back returns to them.";

const source = new Editor(byId("source"), (isPaste) => (isPaste ? pasted() : edited()));
const data = new Editor(byId("data"), edited);
const outcome = new Outcome(source, data);
let place: Place = { state: exampleFor("flow", "workflow") };
let pendingRun: number | undefined;
let pendingSave: number | undefined;
/** The last scenario that the page wrote itself. */
let supplied = "";
/** How often the history has moved. */
let moves = 0;

function current(): State {
  return { ...place.state, source: source.text, data: data.text };
}

function cancelPending(): void {
  clearTimeout(pendingRun);
  clearTimeout(pendingSave);
}

function edited(): void {
  outcome.outdate();
  notify("");
  cancelPending();
  pendingRun = setTimeout(() => outcome.run(current()), PAUSE);
  pendingSave = setTimeout(() => keep(), PAUSE + (source.length + data.length) / CHARACTERS_TO_WAIT);
}

async function pasted(): Promise<void> {
  edited();
  if (place.state.mode !== "workflow") return;
  // A scenario that is not the user's own would only be a list of errors beside another workflow.
  if (data.text === supplied || isExampleData(place.state.dialect, data.text)) data.replace("");
  const file = source.text;
  const dialect = await recognise();
  if (source.text === file && place.state.mode === "workflow" && data.text === "") {
    // If the file has no first scenario, its problems say why.
    const scenario = await firstScenario().catch(() => undefined);
    if (scenario !== undefined) data.replace(scenario);
  }
  tellOf(dialect);
}

/** Saves `state` as the draft that is open, unless nothing has changed. */
function keep(state = current()): void {
  if (isSame(state, place.state)) return;
  const [earlier, draft] = [place, changed(place, state)];
  place = draft;
  if (draft.id !== earlier.id || location.hash) stay(draft);
  if (draft.id === earlier.id) rename(draft);
  else showChoices(draft);
  if (hasUnstoredDrafts())
    notify("The browser has no room for your texts, so they last only until you leave the page.");
}

/** Shows the texts of another place. */
function load(next: Place): void {
  place = next;
  source.load(next.state.source);
  data.load(next.state.data);
  // The editors have their own line breaks, and that is no change of the user's.
  place = { ...next, state: current() };
  outcome.reset();
  refresh();
}

/** Makes the page fit the dialect and the mode of its place. */
function refresh(): void {
  cancelPending();
  showChoices(place);
  source.configure(sourcePurpose(current));
  data.configure(dataPurpose(current));
  byId("first-scenario").hidden = place.state.mode !== "workflow";
  outcome.run(current());
}

function open(next: Place): void {
  keep();
  notify(place.id !== undefined && next.id === undefined ? KEPT : "");
  visit(next);
  load(next);
}

/** An example that nobody has touched gives way to one that fits. Any other texts stay. */
function chooseLanguage(dialect: Dialect, wanted: State["mode"]): void {
  keep();
  const mode = modesOf(dialect).includes(wanted) ? wanted : "expr";
  if (exampleAt(place)) return open({ state: exampleFor(dialect, mode) });
  const state = { ...current(), dialect, mode };
  if (place.id === undefined && state.source + state.data === "") return open({ state });
  const isNewWorkflow = mode === "workflow" && place.state.mode !== mode;
  notify("");
  keep(state);
  refresh();
  if (isNewWorkflow) recognise().then(tellOf);
}

/** Chooses the dialect of a workflow file by its content, and gives it if it is another one. */
async function recognise(): Promise<Dialect | undefined> {
  const state = current();
  const dialect = await commands.ask("otherDialect", state).catch(() => undefined);
  if (!dialect || !isSame({ ...state, data: data.text }, current())) return undefined;
  chooseLanguage(dialect, "workflow");
  return dialect;
}

function tellOf(recognised?: Dialect): void {
  if (recognised) notify(`The dialect is now ${recognised}, to fit this file.`);
}

/** Gives nothing if the texts have changed meanwhile. */
async function firstScenario(): Promise<string | undefined> {
  const state = current();
  const scenario = await commands.ask("firstScenario", state);
  return scenario !== undefined && isSame(state, current()) ? (supplied = scenario) : undefined;
}

async function writeFirstScenario(): Promise<void> {
  const isReplaceable = data.text.trim() === "" || data.text === supplied;
  const scenario = await firstScenario().catch((error: Error) =>
    notify(`There is no first scenario: ${error.message}`),
  );
  if (scenario === undefined) return;
  const state = current();
  if (isReplaceable) return data.replace(scenario);
  keep();
  open(changed({ state }, { ...state, data: scenario }));
  notify("Back returns to the scenario that was here.");
}

function discard(): void {
  if (place.id === undefined || !confirm("Delete these two texts from this browser?")) return;
  deleteDraft(place.id);
  load({ state: exampleFor(place.state.dialect, place.state.mode) });
  stay(place);
  notify("");
}

async function share(): Promise<void> {
  keep();
  const fragment = await toFragment(current());
  if (!fragment) return notify("These texts are too long for a link.");
  history.replaceState(history.state, "", `#${fragment}`);
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied. It holds both texts, with any secrets in them.");
  } catch {
    notify("The link is in the address bar. It holds both texts, with any secrets in them.");
  }
}

async function followHistory(): Promise<void> {
  const move = ++moves;
  const found = await currentPlace();
  // A link takes a while to unpack, and the history may have moved again.
  if (move !== moves) return;
  load(found ?? { state: exampleFor("flow", "workflow") });
  if (!location.hash) stay(place);
  notify(location.hash && !found ? "This link is damaged or incomplete, so here is an example instead." : "");
}

await followHistory();

onChoice({ language: chooseLanguage, open });
byId("share").onclick = share;
byId("delete").onclick = discard;
byId("first-scenario").onclick = writeFirstScenario;
byId("mask").onchange = () => outcome.run(current());
addEventListener("popstate", () => {
  // The history has moved on already, so the last keystrokes are saved without an entry.
  cancelPending();
  if (!isSame(current(), place.state)) place = changed(place, current());
  followHistory();
});
addEventListener("storage", () => showChoices(place));
// A phone may end a page that is in the background without any further event.
document.addEventListener("visibilitychange", () => keep());
addEventListener("beforeunload", (event) => {
  keep();
  if (hasUnstoredDrafts()) event.preventDefault();
});
for (const part of document.querySelectorAll<HTMLElement>("[data-needs-engine]")) part.hidden = false;
