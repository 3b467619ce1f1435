// A `Tier` decides when one way of running a program gets generated code, and when that is no longer worth trying.

import type { Want } from "../protocol.js";
import type { CompileOptions } from "../types.js";
import { generate, type Generated, type TrailKeeper } from "./function.js";
import type { Plan } from "./plan.js";
import type { Settings } from "./writer.js";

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

const decline: Generated = () => undefined;

export class Tier implements TrailKeeper {
  /** This is tried before the module. */
  code = decline;
  trail: unknown[] | undefined;
  /** The module's work so far, in values read. */
  heat: number;
  #giveUps = 0;
  #generated: Generated | undefined;

  constructor(when: CompileOptions["generateCode"] = IS_SERVER ? "hot" : "never") {
    this.heat = when === "hot" ? 0 : when === "always" ? HOT : -Infinity;
  }

  /** Notes that the module is about to run on an object, and gives whether it is time to call `start`. */
  isDue(): boolean {
    if (this.code === decline) return (this.heat += CALL) >= HOT;
    if (this.code === this.#generated && ++this.#giveUps % PATIENCE === 0) this.#watch(this.code);
    return false;
  }

  /** To count the answers all the time would slow the simplest programs by a tenth. */
  #watch(generated: Generated): void {
    let [calls, answers] = [0, 0];
    this.code = (context, fuel) => {
      const answer = generated(context, fuel);
      if (answer !== undefined) answers++;
      if (++calls === PATIENCE) [this.code, this.heat] = [2 * answers < calls ? decline : generated, -REST];
      return answer;
    };
  }

  start(want: Want, settings: Settings, planOf: () => Plan | null): void {
    const plan = HAS_GENERATOR && isAllowed && this.#generated === undefined ? planOf() : null;
    this.heat = -Infinity;
    try {
      if (HAS_GENERATOR && plan !== null) this.#generated = generate(plan, want, settings, this);
    } catch (error) {
      // The caller may have left too little stack. A runtime refuses code with an error of its own choice.
      if (error instanceof RangeError) this.heat = 0;
      else if (error instanceof SyntaxError) throw error;
      else isAllowed = false;
    }
    this.code = this.#generated ?? decline;
  }
}
