// A user's CommonJS program, which gets the types too.

import { compile } from "flowexpr";
import { algal } from "flowexpr/algal";
import { complete } from "flowexpr/flow";
import { evaluate } from "flowexpr/lwir";

const sum: number = compile<number>("1 + 2").eval();
const offered: string = complete("1 | ab", 6).filter(({ label }) => label === "abs")[0].label;

console.log(sum, offered, evaluate("len('ab')"), algal.check({ program: 1 }).ok);
