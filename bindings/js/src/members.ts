// An object has members that it lists, and may have others that only a name leads to.
//
// An object lists its own enumerable properties, unless it has a `toJSON`. Then it lists what that gives.

import {
  describeUnread,
  hasMapTag,
  hasPrivateState,
  isEmptyInstance,
  isLiteral,
  isPlainObject,
  unreadNames,
} from "./classes.js";
import { Memo } from "./handles.js";
import { type Properties, property } from "./properties.js";
import { read } from "./recall.js";

/** Stands for something that is there but is not read, so that it is never taken for absent. */
export class Unread {
  constructor(readonly description: string) {}
}

/** The name of the member that stands for all of an instance's private state. */
const PRIVATE = "#private";
/** The engine takes an unread member with this name for the identity of an object, and not for content. */
const IDENTITY = "";
/** A deeper member counts as endless. This leaves room below the limit `depth` for the levels above it. */
const DEPTH = 100;

const cyclic = new Memo<object, boolean>();
const identities = new Memo<object, number>();
const jsonForms = new Memo<object, { form: unknown }>();

let identityCount = 0;

/** A number that no other object has. It is new in each call, since private state may change between two copies. */
export function identityOf(object: object): number {
  return identities.get(object) ?? identities.set(object, ++identityCount);
}

export function hasToJson(object: object): boolean {
  return typeof (object as Properties).toJSON === "function";
}

/** What `toJSON` gives. It is called once in a call, so that all answers agree. */
export function jsonForm(object: object): unknown {
  const known = jsonForms.get(object);
  return (known ?? jsonForms.set(object, { form: (object as { toJSON(key: string): unknown }).toJSON("") })).form;
}

export function isMap(value: unknown): value is object {
  return typeof value === "object" && value !== null && hasMapTag(value);
}

/** The member `name` of an object that has no own enumerable property of that name. */
export function otherMember(object: object, name: string): unknown {
  if (hasToJson(object)) {
    const form = jsonForm(object);
    const listed = isMap(form) ? property(form, name) : undefined;
    if (listed !== undefined) return listed;
  } else if (isPlainObject(object) && read(object, name) === undefined) return undefined;
  const description = describeUnread(object, name);
  return description === undefined ? undefined : new Unread(description);
}

/** Whether the members that can be read are all that there is to an object. */
export function isWhollyReadable(object: object): boolean {
  if (hasPrivateState(object) || unreadNames(object).length > 0) return false;
  return hasToJson(object) ? isMap(jsonForm(object)) : !isEmptyInstance(object);
}

/** The names and values, by turns, of the members that are not listed, or that a name reads otherwise than listed. */
export function unlistedMembers(object: object): unknown[] | undefined {
  const isConverted = hasToJson(object);
  if (!isConverted && isLiteral(object)) return undefined;
  const form = isConverted ? jsonForm(object) : object;
  const listed = (name: string) => (isMap(form) ? property(form, name) : undefined);
  const members = [];
  for (const name of isConverted ? Object.keys(object) : []) {
    const value = ownValue(object, name);
    if (value === undefined || typeof value === "function" || value === listed(name)) continue;
    members.push(name, holdsCycle(value, 0) ? new Unread("data that holds itself or is too deep") : value);
  }
  for (const name of unreadNames(object)) {
    const description = listed(name) === undefined ? describeUnread(object, name) : undefined;
    if (description !== undefined) members.push(name, new Unread(description));
  }
  if (hasPrivateState(object)) members.push(PRIVATE, new Unread("the private state of an instance"));
  if (members.length === 0 && !isConverted && isEmptyInstance(object)) {
    members.push(IDENTITY, new Unread("an instance without readable properties"));
  }
  return members.length === 0 ? undefined : members;
}

function ownValue(object: object, name: string): unknown {
  try {
    return (object as Properties)[name];
  } catch {
    return new Unread("a property that threw an exception");
  }
}

/** A `toJSON` often leaves out a link to a parent, which no copy could follow to its end. */
function holdsCycle(value: unknown, depth: number): boolean {
  if (!Array.isArray(value) && !isMap(value)) return false;
  const known = cyclic.get(value);
  if (known !== undefined) return known;
  // To meet the value again before its verdict is in means that it holds itself.
  cyclic.set(value, true);
  const holds = (name: string) => holdsCycle(ownValue(value, name), depth + 1);
  return cyclic.set(value, depth === DEPTH || Object.keys(value).some(holds));
}
