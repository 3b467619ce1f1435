// These functions find what an object has beside its own enumerable properties: getters, inherited values and
// private state.

/** What the instances of one prototype have in common. */
interface Traits {
  /** The getters and the inherited values. */
  unread: string[];
  /** Whether a prototype has a constructor or a method, which that of a mere dictionary has not. */
  isClass: boolean;
  hasPrivateFields: boolean;
}

/** Private fields cannot be reflected on, but they show in the source of a class. */
const PRIVATE_FIELD = /\.#|[\s;{}]#[^\s=;}]+\s*[=;}]/;
/**
 * A function that is handed `this` may keep state for it in a `WeakMap`, as compilers do for private fields.
 * A call that goes on with a string defines a public field.
 */
const CALL_WITH_THIS = /([\w$.]{1,64})\(\s*this\s*(?:\)|,(?!\s*["'`]))/g;
/** These functions are known to keep no state. */
const STATELESS_CALLEE = /^(Object|Reflect|JSON|console)\.|\.(bind|call|apply)$|classCallCheck|callSuper/;

const NO_TRAITS: Traits = { unread: [], isClass: false, hasPrivateFields: false };
const traitsByPrototype = new WeakMap<object, Traits>();

/** A proxy can make a chain of prototypes endless. */
const LONGEST_CHAIN = 1000;

/** The quick test for a map. It also passes a few rare objects, such as iterators, which are refused when listed. */
export function isPlainObject(object: object): boolean {
  return object.constructor === Object;
}

/** `Object` for what has no built-in type, such as an instance of a class or an object from another realm. */
export function tagOf(object: object): string {
  return Object.prototype.toString.call(object).slice("[object ".length, -1);
}

export function hasMapTag(object: object): boolean {
  const tag = Object.prototype.toString.call(object);
  return tag === "[object Object]" || tag === "[object Error]";
}

/** `object` and its prototypes, without the `Object.prototype` of any realm. */
function chainFrom(object: object | null): object[] {
  const chain = [];
  for (let link = object; link !== null; link = Object.getPrototypeOf(link) as object | null) {
    if (Object.getPrototypeOf(link) === null && Object.hasOwn(link, "isPrototypeOf")) break;
    if (chain.push(link) > LONGEST_CHAIN) throw new RangeError("the chain of prototypes does not end");
  }
  return chain;
}

function traitsOf(object: object): Traits {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (prototype === Object.prototype || prototype === null) return NO_TRAITS;
  let traits = traitsByPrototype.get(prototype);
  if (traits === undefined) traitsByPrototype.set(prototype, (traits = inspect(prototype)));
  return traits;
}

function inspect(prototype: object): Traits {
  const unread = new Set<string>();
  let isClass = false;
  let hasPrivateFields = false;
  for (const link of chainFrom(prototype)) {
    for (const [name, { get, value }] of Object.entries(Object.getOwnPropertyDescriptors(link))) {
      if (typeof value !== "function") {
        if (get !== undefined || value !== undefined) unread.add(name);
      } else {
        isClass = true;
        hasPrivateFields ||= keepsPrivateState(Function.prototype.toString.call(value));
      }
    }
  }
  return { unread: [...unread], isClass, hasPrivateFields };
}

function keepsPrivateState(source: string): boolean {
  if (PRIVATE_FIELD.test(source)) return true;
  return [...source.matchAll(CALL_WITH_THIS)].some(([, callee]) => !STATELESS_CALLEE.test(callee));
}

/** Whether `object` is an instance of a class that has no property by which to tell it from another. */
export function isEmptyInstance(object: object): boolean {
  return traitsOf(object).isClass && Object.keys(object).length === 0;
}

export function isLiteral(object: object): boolean {
  return Object.getPrototypeOf(object) === Object.prototype;
}

/** The names of an instance's getters, of its inherited values, and of its own values that are not enumerable. */
export function unreadNames(object: object): string[] {
  if (isLiteral(object)) return [];
  const isUnread = (name: string) => !Object.prototype.propertyIsEnumerable.call(object, name);
  const own = Object.getOwnPropertyNames(object).filter(
    (name) => isUnread(name) && typeof Object.getOwnPropertyDescriptor(object, name)?.value !== "function",
  );
  return [...own, ...traitsOf(object).unread.filter((name) => !Object.hasOwn(object, name))];
}

/** Whether an instance has state that no name leads to. */
export function hasPrivateState(object: object): boolean {
  return !isLiteral(object) && (traitsOf(object).hasPrivateFields || Object.getOwnPropertySymbols(object).length > 0);
}

/** What `name` is, if `object` has it other than as an own enumerable property. */
export function describeUnread(object: object, name: string): string | undefined {
  for (const link of chainFrom(object)) {
    const found = Object.getOwnPropertyDescriptor(link, name);
    if (found === undefined) continue;
    if (found.get === undefined && found.value === undefined) return undefined;
    if (link === object) return found.enumerable ? undefined : "a property that is not enumerable";
    if (found.get !== undefined) return "a getter of a class";
    if (name === "constructor") return undefined;
    return typeof found.value === "function" ? "a method" : "an inherited property";
  }
  const isMadeUp = !(name in object) && (object as Record<string, unknown>)[name] !== undefined;
  return isMadeUp ? "a property that its proxy does not list" : undefined;
}
