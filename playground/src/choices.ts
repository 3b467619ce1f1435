// The three lists in the header, and the line that tells of the chosen dialect.

import type { Dialect } from "flowexpr";

import { byId, fill, html } from "./dom.js";
import { allDrafts, type Draft, readDraft } from "./drafts.js";
import { describe, examplesOf } from "./examples.js";
import type { Place } from "./place.js";
import { DIALECTS, isSame, MODE_NAMES, modesOf, type State } from "./state.js";

const NAME_LETTERS = 40;

const [dialects, modes, places] = ["dialect", "mode", "open"].map((id) => byId<HTMLSelectElement>(id));
fill(dialects, ...DIALECTS.map((dialect) => new Option(dialect)));

function nameOf({ state: { dialect, source, data } }: Draft): string {
  const start = (source.trim() || data.trim()).slice(0, 10 * NAME_LETTERS).replace(/\s+/g, " ");
  return `${dialect}: ${[...start].slice(0, NAME_LETTERS).join("")}`;
}

function group(label: string, options: HTMLOptionElement[]): HTMLElement | false {
  return options.length > 0 && Object.assign(html("optgroup", "", ...options), { label });
}

/** The name of the example that `place` is. */
export function exampleAt({ id, state }: Place): string | undefined {
  return id === undefined ? examplesOf(state.dialect).find((known) => isSame(known, state))?.name : undefined;
}

export function showChoices(place: Place): void {
  const { dialect, mode, source, data } = place.state;
  dialects.value = dialect;
  fill(modes, ...modesOf(dialect).map((each) => new Option(MODE_NAMES[each], each))).value = mode;
  const example = exampleAt(place);
  const isLink = place.id === undefined && example === undefined && source + data !== "";
  fill(
    places,
    isLink && new Option("A link", "link"),
    new Option("A blank page", "blank"),
    group(
      "Examples",
      examplesOf(dialect).map(({ name }) => new Option(name, `example ${name}`)),
    ),
    group(
      "Your work",
      allDrafts().map((draft) => new Option(nameOf(draft), `draft ${draft.id}`)),
    ),
  );
  places.value = place.id ? `draft ${place.id}` : example ? `example ${example}` : isLink ? "link" : "blank";
  byId("delete").hidden = place.id === undefined;

  const { summary, page } = describe(dialect);
  fill(byId("summary"), html("code", "", dialect), ` is ${summary}.`);
  fill(byId<HTMLAnchorElement>("language"), `The ${dialect} language`).href = `manual/${page}`;
}

/** Brings the name of the open draft up to date. */
export function rename(draft: Draft): void {
  fill(places.selectedOptions[0], nameOf(draft));
}

export interface Listener {
  /** Another dialect or mode was chosen. */
  language(dialect: Dialect, mode: State["mode"]): void;
  /** Other texts were chosen. */
  open(place: Place): void;
}

export function onChoice(listener: Listener): void {
  const language = () => [dialects.value as Dialect, modes.value as State["mode"]] as const;
  dialects.onchange = modes.onchange = () => listener.language(...language());
  places.onchange = () => {
    const [[dialect, mode], [, kind, name]] = [language(), places.value.match(/^(\S+) ?(.*)$/)!];
    const example = examplesOf(dialect).find((known) => kind === "example" && known.name === name);
    const draft = kind === "draft" ? readDraft(name) : undefined;
    listener.open(draft ?? { state: example ?? { dialect, mode, source: "", data: "" } });
  };
}
