// `flowexpr/codemirror`: an extension for CodeMirror 6. It is given its engine, and so imports only types from the package.

import type { Extension } from "@codemirror/state";

import type { AssistOptions } from "./assist.js";
import { completion } from "./codemirror/completion.js";
import type { Engine } from "./codemirror/engine.js";
import { highlighting } from "./codemirror/highlighting.js";
import { hovering } from "./codemirror/hover.js";
import { linting } from "./codemirror/lint.js";
import { theme } from "./codemirror/theme.js";

export type { Engine } from "./codemirror/engine.js";
export { setProblems } from "./codemirror/lint.js";
export { renderMessage } from "./codemirror/render.js";

/**
 * Completion, hover, highlighting and lint for an editor that holds one source.
 *
 * @param engine The module `flowexpr` or `flowexpr/flow`, or an object whose functions ask one of them in a worker.
 * @param options Those of `complete`. To change them later, keep the extension in a `Compartment`.
 */
export function flowexpr(engine: Engine, options: AssistOptions = {}): Extension {
  if (typeof engine?.complete !== "function" || typeof engine.hover !== "function") {
    throw new TypeError(
      'the first argument needs `complete` and `hover`, as from `import * as engine from "flowexpr/flow"`',
    );
  }
  return [
    highlighting(options),
    completion(engine, options),
    hovering(engine, options),
    linting(engine, options),
    theme,
  ];
}
