// Puts questions to the engine in a worker, where only the latest question counts.

import type { Answers } from "./answers.js";
import type { Question, Reply } from "./worker.js";

/** How long work that is out of date may go on, in milliseconds. Most of it ends sooner than a new worker starts. */
const PATIENCE = 500;

declare const trustedTypes:
  | undefined
  | { createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(given: ""): string } };

/** The page's one trusted type can name the worker's script and nothing else. */
const SCRIPT =
  typeof trustedTypes === "undefined"
    ? "worker.js"
    : trustedTypes.createPolicy("worker", { createScriptURL: () => "worker.js" }).createScriptURL("");

const response = await fetch("flowexpr.wasm");
if (!response.ok) throw new Error(`The status of ${response.url} is ${response.status}.`);
// All workers share it. Compiling from the stream would need the server to know the media type of WebAssembly.
const module = await WebAssembly.compile(await response.arrayBuffer());

interface Job {
  question: Question;
  resolve(answer: unknown): void;
  reject(failure: Error): void;
}

export class Lane {
  #worker?: Worker;
  #running?: Job;
  #waiting?: Job;
  #deadline?: number;

  /** Gives `undefined` if a later question has taken the place of this one. */
  ask<Name extends keyof Answers>(name: Name, ...given: Parameters<Answers[Name]>) {
    return new Promise<ReturnType<Answers[Name]> | undefined>((resolve, reject) => {
      this.drop();
      this.#waiting = { question: { name, given }, resolve, reject };
      if (!this.#running) this.#next();
    });
  }

  /** Gives up the questions that have no answer yet. Only ending its worker can stop the engine. */
  drop(): void {
    this.#running?.resolve(undefined);
    this.#waiting?.resolve(undefined);
    this.#waiting = undefined;
    if (this.#running) this.#deadline ??= setTimeout(() => this.#restart(), PATIENCE);
  }

  #restart(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#next();
  }

  #next(): void {
    clearTimeout(this.#deadline);
    [this.#running, this.#waiting, this.#deadline] = [this.#waiting, undefined, undefined];
    if (this.#running) (this.#worker ??= this.#start()).postMessage(this.#running.question);
  }

  #start(): Worker {
    const worker = new Worker(SCRIPT, { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      if ("answer" in data) this.#running?.resolve(data.answer);
      else this.#running?.reject(new Error(data.failure));
      this.#next();
    };
    worker.onerror = ({ message }) => {
      if (worker !== this.#worker) return;
      this.#running?.reject(new Error(message ?? "the engine's worker could not be loaded"));
      this.#restart();
    };
    worker.postMessage(module);
    return worker;
  }
}

/** A question displaces only those of its own lane. So a slow run holds up no completion, and no hover cancels a command. */
export const [runs, assistant, commands] = [new Lane(), new Lane(), new Lane()];
