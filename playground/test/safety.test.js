// No text of a user's becomes markup.

import assert from "node:assert/strict";

import { inTab } from "./browser.js";

const MARKUP = "<img src=x onerror=alert(1)><b>";

inTab(
  "markup is only ever text",
  async (tab) => {
    const isText = async (selector) => {
      // A graph breaks its lines at spaces.
      await tab.shows(selector, /<img ?src=x ?onerror=alert\(1\)><b>/);
      assert.deepEqual(await tab.texts("[onerror], b"), []);
      assert.deepEqual(await tab.texts(".cm-editor :is([onerror], b)"), []);
    };
    await isText("#result");
    await isText("#explanation");
    await tab.write("source", `${MARKUP}{{ a.nothing }}`);
    await isText("#source .problems");
    await isText("#open");
    await tab.write("source", "{{ a.");
    await tab.press("Control+Space");
    await isText(".cm-tooltip-autocomplete");

    await tab.choose({ dialect: "lemonade", mode: "Workflow" });
    const steps = [
      { id: "a", op: "sleep", params: { [MARKUP]: MARKUP }, branch: [{ when: `'${MARKUP}'`, goto: MARKUP }] },
      { id: MARKUP, op: "sleep" },
    ];
    await tab.write("source", JSON.stringify({ steps }));
    await tab.write("data", JSON.stringify({ results: { a: { output: {} }, [MARKUP]: { error: MARKUP } } }));
    for (const selector of ["#result", ".steps", ".step.failed .name", ".way .label"]) await isText(selector);
  },
  { state: { dialect: "flow", mode: "text", source: "{{ a }}", data: `a: {"${MARKUP}": "${MARKUP}"}` } },
);

inTab("the policy is in force, and a breach of it would be noticed", async (tab) => {
  for (const breach of [
    'document.body.innerHTML = "<b>"',
    'document.createElement("script").text = "1"',
    'new Worker("main.js")',
    'trustedTypes.createPolicy("worker", { createHTML: String })',
    'trustedTypes.createPolicy("default", { createHTML: String })',
  ]) {
    await assert.rejects(tab.page.evaluate(breach), /Trusted|Policy|CSP/i, breach);
  }
  await tab.page.evaluate(
    'void document.head.append(Object.assign(document.createElement("style"), { textContent: "b {}" }))',
  );
  const hasComplained = async () => tab.complaints.some((complaint) => complaint.startsWith("breach of style-src"));
  assert(await tab.until(hasComplained, Boolean));
  tab.complaints = [];
});
