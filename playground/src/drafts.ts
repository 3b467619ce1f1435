// A user's own texts, kept in the browser's storage. What the storage refuses is kept for as long as the page lives.

import { asState, type State } from "./state.js";

const PREFIX = "flowexpr-playground:";

export interface Draft {
  id: string;
  savedAt: number;
  state: State;
}

const unstored = new Map<string, Draft>();

/** A browser may refuse all use of its storage. */
function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function readDraft(id: string): Draft | undefined {
  const stored = attempt(() => JSON.parse(localStorage.getItem(PREFIX + id) ?? "null"));
  const state = asState(stored?.state);
  return unstored.get(id) ?? (state && { id, savedAt: Number(stored.savedAt), state });
}

/** The latest comes first. */
export function allDrafts(): Draft[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  const drafts = [...new Set([...ids, ...unstored.keys()])].flatMap((id) => readDraft(id) ?? []);
  return drafts.sort((one, other) => other.savedAt - one.savedAt);
}

export function deleteDraft(id: string): void {
  unstored.delete(id);
  attempt(() => localStorage.removeItem(PREFIX + id));
}

/** Saves `state` over `earlier`. If another tab has changed that draft since, this one gets a new id, and both survive. */
export function saveDraft(state: State, earlier?: Draft): Draft {
  const isOurs = earlier !== undefined && readDraft(earlier.id)?.savedAt === earlier.savedAt;
  const draft = { id: isOurs ? earlier.id : Math.random().toString(36).slice(2), savedAt: Date.now(), state };
  try {
    localStorage.setItem(PREFIX + draft.id, JSON.stringify({ savedAt: draft.savedAt, state }));
    unstored.delete(draft.id);
  } catch {
    unstored.set(draft.id, draft);
  }
  return draft;
}

/** Whether closing the page would lose something. */
export function hasUnstoredDrafts(): boolean {
  return unstored.size > 0;
}
