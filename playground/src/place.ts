// Where the page is: at an example, a link or a draft. Each entry of the browser's history remembers its own place, so
// that Reload, Back and Forward bring the same texts.

import { allDrafts, type Draft, readDraft, saveDraft } from "./drafts.js";
import { fromFragment } from "./link.js";
import { asState, type State } from "./state.js";

/** A draft, or else texts that nobody has changed here. */
export type Place = Draft | { id?: undefined; state: State };

function entryOf({ id, state }: Place): object {
  return id === undefined ? { state } : { id };
}

const ADDRESS = location.pathname + location.search;

/** Adds `place` to the history. */
export function visit(place: Place): void {
  history.pushState(entryOf(place), "", ADDRESS);
}

/** Makes `place` that of the current entry. A link keeps its entry, so Back leads to the link as it was sent. */
export function stay(place: Place): void {
  if (!location.hash) return history.replaceState(entryOf(place), "");
  history.replaceState(null, "");
  visit(place);
}

/** `place` with `state` as its texts, which makes it a draft. */
export function changed(place: Place, state: State): Draft {
  return saveDraft(state, place.id === undefined ? undefined : place);
}

/** The place of the current entry. A new visit goes on with the latest draft, and a damaged link has no place. */
export async function currentPlace(): Promise<Place | undefined> {
  const { id, state: untouched } = Object(history.state);
  const draft = typeof id === "string" ? readDraft(id) : undefined;
  if (draft) return draft;
  const state = location.hash ? await fromFragment(location.hash.slice(1)) : asState(untouched);
  if (state) return { state };
  return location.hash ? undefined : allDrafts()[0];
}
