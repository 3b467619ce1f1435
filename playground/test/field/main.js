// Someone else's page with two expression fields: one asks the small engine itself, and one asks it in a worker.

/* global document, Worker */

import { defaultKeymap } from "@codemirror/commands";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { wrap } from "comlink";
import { flowexpr } from "flowexpr/codemirror";
import * as engine from "flowexpr/flow";

const engines = { direct: engine, remote: wrap(new Worker("worker.js", { type: "module" })) };

for (const [id, engine] of Object.entries(engines)) {
  const [parent, settings] = [document.getElementById(id), new Compartment()];
  const extension = flowexpr(engine, { mode: "condition", context: { user: { name: "Ada", age: 36 } } });
  const view = new EditorView({ parent, extensions: [keymap.of(defaultKeymap), settings.of(extension)] });
  parent.view = view;
  parent.configure = (options) => view.dispatch({ effects: settings.reconfigure(flowexpr(engine, options)) });
}
document.body.ariaBusy = "false";
