// A `Tier` decides when one method of a program gets generated code, and when that is no longer worth trying.

import { Want } from "../protocol.js";
import type { CompileOptions } from "../types.js";
import { generate, type Generated, type Host } from "./function.js";

/** Generating pays off once the module has read about this many values for a program. */
const HOT = 1000;
/** A call takes about as long as reading this many values. */
const CALL = 4;
/** Each time that code has given up this often, as many calls are watched. */
const PATIENCE = 32;
/** Code that gives up on most of those rests, while the module reads this many values. */
const REST = 1_000_000;

/** A browser reports even an attempt as a violation of the page's policy, so only a server generates code unasked. */
const IS_SERVER = typeof window === "undefined" && globalThis.process?.versions?.node !== undefined;

/** The build says whether the entry point has a generator. */
declare const HAS_GENERATOR: boolean;

let isAllowed = true;

export class Tier {
  /** This runs in place of the module. */
  code: Generated | undefined;
  /** The module's work so far, in values read. */
  heat: number;
  #giveUps = 0;
  #generated: Generated | undefined;

  constructor(
    readonly program: object,
    readonly want: Want,
    when: CompileOptions["generateCode"] = IS_SERVER ? "hot" : "never",
  ) {
    this.heat = when === "hot" ? 0 : when === "always" ? HOT : -Infinity;
  }

  /** Notes that the module is about to run on an object, and gives whether it is time to call `start`. */
  isDue(): boolean {
    return (this.heat += CALL) >= HOT;
  }

  start(host: Host): void {
    const plan = HAS_GENERATOR && isAllowed && this.#generated === undefined ? host.planOf() : null;
    this.heat = -Infinity;
    try {
      if (HAS_GENERATOR && plan !== null) this.#generated = generate(plan, this.want, host);
    } catch (error) {
      // The caller may have left too little stack. A runtime refuses code with an error of its own choice.
      if (error instanceof RangeError) this.heat = 0;
      else if (error instanceof SyntaxError) throw error;
      else isAllowed = false;
    }
    if (this.#generated !== undefined) this.#use(this.#generated);
  }

  /** Notes that the code has given up on an object. */
  noteGiveUp(): void {
    if (++this.#giveUps % PATIENCE === 0 && this.code === this.#generated) this.#watch(this.code as Generated);
  }

  /** To count the calls all the time would slow the simplest programs by a tenth. */
  #watch(generated: Generated): void {
    const before = this.#giveUps;
    let calls = 0;
    this.#use((context, options) => {
      if (++calls === PATIENCE) {
        this.heat = -REST;
        this.#use(2 * (this.#giveUps - before) > calls ? undefined : generated);
      }
      return generated(context, options);
    });
  }

  /**
   * The code also becomes the program's own method, unless the host has put one there. An engine can then inline it into
   * its caller, which it cannot do through a method that all programs share.
   */
  #use(code: Generated | undefined): void {
    const name = this.want === Want.Value ? "eval" : this.want === Want.Verdict ? "test" : "evalJson";
    const shared: unknown = Object.getPrototypeOf(this.program)[name];
    if (Reflect.get(this.program, name) === (this.code ?? shared)) {
      Reflect.defineProperty(this.program, name, { value: code ?? shared, writable: true, configurable: true });
    }
    this.code = code;
  }
}
