// A user's program. It must compile under `strict` against the packed types, and then run.

import { algal, check, compile, Context, evaluate, FlowexprError, lwir, Workflow } from "flowexpr";
import type { Finding, Program, Task } from "flowexpr";
import * as lite from "flowexpr/lite";

const guard: Program<boolean> = compile("score > 0.8", { mode: "condition", types: { score: "float" } });
const holds: boolean = guard.eval(new Context({ score: 0.9 }), { fuel: 100 });
const functions = { "my.cut": (text: string, most: number) => text.slice(0, most) };
const text: string = compile("{{ name | my.cut(3) }}", { mode: "text", functions }).eval('{"name": "Adaline"}');
const sum: number = lite.compile<number>("1 + 2").run().value;

const findings: Finding[] = check("flow: 1\nsteps: 3");
const tasks: Task[] = new Workflow("flow: 1\nsteps: [{id: a}]").start().takeReady();
const hashes: string[] = [algal.digest(1), lwir.hash(1)];

let kind = "";
try {
  evaluate("a.b", { a: {} });
} catch (error) {
  if (error instanceof FlowexprError) kind = error.kind;
}

export function mistakes(): void {
  // @ts-expect-error There is no such dialect.
  compile("1", { dialect: "jinja" });
  // @ts-expect-error A condition gives no string.
  guard.eval().toUpperCase();
}

console.log(holds, text, sum, findings.length > 0, tasks[0]?.step, hashes.length, kind);
