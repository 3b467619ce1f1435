// The engine's thread. Its first message is the compiled module, and each later one is a question.

import { useModule } from "flowexpr/bare";

import { answers, type Answers } from "./answers.js";

export type Question = { name: keyof Answers; given: unknown[] };
export type Reply = { answer: unknown } | { failure: string };

function reply({ name, given }: Question): Reply {
  try {
    return { answer: (answers[name] as (...given: unknown[]) => unknown)(...given) };
  } catch (error) {
    return { failure: error instanceof Error ? error.message : String(error) };
  }
}

onmessage = ({ data: module }: MessageEvent<WebAssembly.Module>) => {
  useModule(module);
  onmessage = ({ data }: MessageEvent<Question>) => postMessage(reply(data));
};
