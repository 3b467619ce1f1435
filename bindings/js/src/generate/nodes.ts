// An `Evaluator` writes the code for each node of a plan. It leaves calls to `calls.ts`.

import { call } from "./calls.js";
import type { Absence, Declared, Key, Node, Path } from "./plan.js";
import { type Place, Reader } from "./reads.js";
import { searchPrice } from "./runtime.js";
import { bool, built, NULL, release, text, truth } from "./values.js";
import { FAIL, type Kind, literal, type Value } from "./writer.js";

export class Evaluator extends Reader {
  /** The context, and then the bound names from the outermost in. */
  readonly slots = [this.place({ code: "c", isHosts: true })];

  /** If the value goes straight into the result, its parts are released as they are made, while their kinds are known. */
  evaluate(node: Node, isResult = false): Value {
    const value = this.#evaluate(node, isResult);
    return isResult ? release(this, value) : value;
  }

  #evaluate(node: Node, isResult: boolean): Value {
    switch (node[0]) {
      case "constant": {
        const [, value, isWholeFloat] = node;
        const kind = (value === null ? "null" : typeof value) as Kind;
        return this.number({ code: this.constant(value), kind }, isWholeFloat ? "false" : undefined);
      }
      case "path":
        return this.#path(node);
      case "call":
        return call(this, node, isResult);
      case "logic": {
        const [, parts, rule, settledBy, isEager, givesOperand] = node;
        const settles = (value: Value) => `${truth(this, value, rule)}===${settledBy}`;
        return this.first((give) => {
          const isSettled = this.variable("false");
          for (const part of parts) {
            const value = this.evaluate(part);
            if (givesOperand) give(value, part === parts.at(-1) ? "true" : settles(value));
            else if (isEager) this.emit(`if(${settles(value)})${isSettled}=true;`);
            else give(bool(settledBy), settles(value));
          }
          if (!givesOperand) give(bool(`${isSettled}===${settledBy}`));
        });
      }
      case "choice": {
        const [, parts, rule] = node;
        return this.first((give) => {
          for (let at = 0; at < parts.length - 1; at += 2) {
            this.when(truth(this, this.evaluate(parts[at]), rule), () => give(this.evaluate(parts[at + 1], isResult)));
          }
          give(this.evaluate(parts[parts.length - 1], isResult));
        });
      }
      case "list": {
        const items = node[1].map((item) => this.evaluate(item, isResult));
        return built(this, "list", this.variable(`[${items.map(({ code }) => code)}]`), items);
      }
      case "map": {
        const values = node[1].map((value) => this.evaluate(value, isResult));
        // Without brackets, that key would set the prototype.
        const keys = node[2].map((key) => (key === "__proto__" ? `[${literal(key)}]` : literal(key)));
        return built(this, "map", this.variable(`{${values.map(({ code }, at) => `${keys[at]}:${code}`)}}`), values);
      }
      case "text": {
        const [, holes, literals, style] = node;
        const pieces = literals.flatMap((piece, at) => {
          const { code } = this.need({ code: this.constant(piece), kind: "string" }, "string");
          return at < holes.length ? [code, text(this, this.evaluate(holes[at]), style).code] : [code];
        });
        return this.value("string", pieces.filter((code) => code !== '""').join("+") || '""');
      }
    }
  }

  /** Describes a number by the test of whether it is an int, which does not matter if all numbers are doubles. */
  number(value: Value, isInt: string | undefined): Value {
    return { ...value, isInt: this.plan.hasOnlyDoubles ? undefined : isInt };
  }

  /** Gives the names from `slot` on their `values`. */
  bind(slot: number, ...values: Value[]): void {
    for (const value of values) this.slots[slot++] = this.place({ ...value, isShared: true, isReleased: false });
  }

  #path([, slot, keys, absence, declared]: Path): Value {
    const start = this.slots[slot];
    if (declared !== null) return this.#declared(this.follow(start, keys, "Unknown"), declared);
    return this.follow(start, keys, absence);
  }

  follow(start: Place, keys: Key[], absence: Absence): Value {
    const walk = (leave: (test: string) => void) => {
      let owner = start;
      for (const key of keys) {
        const [object, isRoot] = [owner.value.code, owner === this.slots[0]];
        if (!isRoot) leave(`${object}===null`);
        owner = this.part(owner, key);
        const isAbsent = `${owner.value.code}===undefined`;
        if (absence !== "NullInAnyCase") {
          if (isRoot) this.jump(FAIL, isAbsent);
        } else if (key[0] !== null)
          this.when(isAbsent, () => this.charge(this.call(searchPrice, object, literal(key[0]))));
        leave(isAbsent);
      }
      return owner.value;
    };
    if (absence === "Unknown" || absence === "Miss" || keys.length === 0) {
      return walk((test) => this.jump(absence === "Miss" ? this.onMiss : FAIL, test));
    }
    return this.first((give) => give(walk((test) => give(NULL, test))));
  }

  #declared(value: Value, [takesNull, bools, ints, floats, strings, widens, ...members]: Declared): Value {
    const only = (test: string | boolean) => (it: Value) => {
      this.require(`${test}`);
      return it;
    };
    // The engine checks a member of more than 64 bytes in another way, at another price.
    const isMember = members.map((member) => `${member.length < 22}&&${value.code}===${literal(member)}`);
    const checked = this.cases(value, {
      string: only([strings, ...isMember].join("||")),
      number: only(`Number.isSafeInteger(${value.code})?${ints}:${floats}`),
      boolean: only(bools),
      null: only(takesNull),
    });
    return this.number(checked, widens ? "false" : undefined);
  }
}
