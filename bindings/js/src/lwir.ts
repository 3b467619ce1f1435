import { command } from "./calls.js";
import { FlowexprError } from "./errors.js";
import { checkedHook, only } from "./options.js";
import type { ReadOptions } from "./types.js";

/** The module refuses a deeper value too. This bound keeps the copy from overflowing the stack first. */
const DEPTH = 200;
const PLAIN_KEY = /^[\p{Alphabetic}\p{N}_-]+$/u;

/**
 * The hash by which LWIR names `value`, such as a workflow.
 *
 * @throws {FlowexprError} with the code `lwir.non_hashable` and the `path` of a part that is not plain JSON.
 */
export function hash(value: unknown, options: ReadOptions = {}): string {
  return command("hash", new StrictCopier(checkedHook(only(options, ["default"]).default)).copy(value)) as string;
}

/** Copies plain JSON. It refuses what a context would drop or convert, since two values would then share a hash. */
class StrictCopier {
  readonly #hook: ReadOptions["default"];
  readonly #path: (string | number)[] = [];
  /** An object has no copy yet while its own parts are being copied. */
  readonly #copies = new Map<object, object | undefined>();

  constructor(hook: ReadOptions["default"]) {
    this.#hook = hook;
  }

  copy(given: unknown): unknown {
    if (typeof given === "object" && given !== null && this.#copies.has(given)) {
      return this.#copies.get(given) ?? this.#refuse("a value that holds itself");
    }
    const value = this.#plain(given);
    if (typeof value !== "object" || value === null) return value;
    if (this.#path.length > DEPTH) {
      const message = `the value is nested too deeply: the limit \`depth\` is ${DEPTH}`;
      throw new FlowexprError({ kind: "limit", phase: "run", message });
    }
    const original = typeof given === "object" && given !== null ? given : value;
    this.#copies.set(original, undefined);
    const copy = Array.isArray(value) ? this.#elements(value) : this.#members(value);
    this.#copies.set(original, copy);
    return copy;
  }

  /** `value` if JSON has its type, or else what the option `default` gives for it. */
  #plain(value: unknown): unknown {
    const fault = faultOf(value);
    if (fault === undefined) return value;
    const instead = value === undefined ? undefined : this.#hook?.(value);
    return faultOf(instead) === undefined ? instead : this.#refuse(fault);
  }

  #elements(array: unknown[]): unknown[] {
    const copy = [];
    for (let index = 0; index < array.length; index++) copy.push(this.#part(array, index));
    // The one further key is `length`.
    return Reflect.ownKeys(array).length === copy.length + 1 ? copy : this.#refuse("an array with other properties");
  }

  #members(object: object): object {
    return Object.fromEntries(
      Reflect.ownKeys(object).map((key) => {
        if (typeof key === "symbol") return this.#refuse("an object with a symbol as a key");
        return key.isWellFormed() ? [key, this.#part(object, key)] : this.#refuse("a key with a lone surrogate");
      }),
    );
  }

  #part(owner: object, key: string | number): unknown {
    this.#path.push(key);
    const property = Object.getOwnPropertyDescriptor(owner, key) ?? this.#refuse("a hole in an array");
    if (!("value" in property)) this.#refuse("a getter or setter");
    if (!property.enumerable) this.#refuse("a property that is not enumerable");
    const copy = this.copy(property.value);
    this.#path.pop();
    return copy;
  }

  #refuse(what: string): never {
    const segments = this.#path.map((key) =>
      typeof key === "string" && PLAIN_KEY.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
    );
    const place = segments.length === 0 ? {} : { path: segments.join("").replace(/^\./, "") };
    const message = `${what} has no hash`;
    throw new FlowexprError({ kind: "type", code: "lwir.non_hashable", phase: "run", message, ...place });
  }
}

/** What `value` is, if JSON has no such thing. Its parts are not looked at. */
function faultOf(value: unknown): string | undefined {
  if (value === null || typeof value === "boolean") return undefined;
  if (value === undefined) return "`undefined`";
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "a number that is not finite";
  if (typeof value === "string") return value.isWellFormed() ? undefined : "a string with a lone surrogate";
  if (typeof value !== "object") return `a ${typeof value}`;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (Array.isArray(value)) return isPrototypeOf(Array, prototype) ? undefined : "an array of a subclass";
  return prototype === null || isPrototypeOf(Object, prototype) ? undefined : "an object that is not plain";
}

/** Whether `prototype` is that of `builtIn`, in this realm or another. */
function isPrototypeOf(builtIn: typeof Array | typeof Object, prototype: object | null): boolean {
  if (prototype === builtIn.prototype) return true;
  const maker: unknown = prototype && Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  if (typeof maker !== "function" || maker.prototype !== prototype) return false;
  return Function.prototype.toString.call(maker) === Function.prototype.toString.call(builtIn);
}
