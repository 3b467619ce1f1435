// The module calls these functions to build a result, or the arguments of a filter, on a stack.

import { answer } from "./answers.js";
import { isLiteral } from "./classes.js";
import { dateOf } from "./dates.js";
import { blame, current } from "./frame.js";
import { values } from "./handles.js";
import { keyAt, textAt } from "./memory.js";
import { isPlain } from "./plain.js";
import type { Properties } from "./properties.js";
import { Kind } from "./protocol.js";

export const stack: unknown[] = [];

function push(value: unknown): void {
  stack.push(value);
}

function makeMap(count: number): void {
  const first = stack.length - 2 * count;
  const map: Properties = {};
  for (let at = first; at < first + count; at++) {
    const [name, value] = [stack[at + count] as string, stack[at]];
    // Assigning to an inherited name, above all `__proto__`, would not make an ordinary property.
    if (name in Object.prototype) {
      Object.defineProperty(map, name, { value, enumerable: true, writable: true, configurable: true });
    } else map[name] = value;
  }
  for (let left = 2 * count; left > 0; left--) stack.pop();
  push(map);
}

function pushIfPlain(handle: number): boolean {
  const value = values[handle];
  const isVouchedFor = current.isPlain && (Array.isArray(value) || isLiteral(value as object));
  return (isVouchedFor || isPlain(value)) && stack.push(value) > 0;
}

function callFilter(index: number, count: number): Kind {
  const filter = current.filters[index] as (...given: unknown[]) => unknown;
  try {
    return answer(filter(...stack.splice(stack.length - count)));
  } catch (cause) {
    blame(cause);
    return Kind.Threw;
  }
}

export const building = {
  parseNumber: (text: number, length: number) => Number(textAt(text, length)),
  pushConstant: (kind: Kind) => push(kind === Kind.Null ? null : kind === Kind.Absent ? undefined : kind === Kind.True),
  pushNumber: push,
  pushText: (text: number, length: number) => push(textAt(text, length)),
  pushBigInt: (digits: number, length: number) => push(BigInt(textAt(digits, length))),
  pushDate: (millis: number, exact: number, length: number) => push(dateOf(millis, textAt(exact, length))),
  pushKey: (name: number, length: number) => push(keyAt(name, length)),
  pushIfPlain,
  makeList: (count: number) => push(stack.splice(stack.length - count)),
  makeMap,
  callFilter,
};
