// Nothing that a user has typed is lost, and links open.

import assert from "node:assert/strict";

import { addressOf, inTab, linkTo } from "./browser.js";

const PAGE = addressOf("dist/index.html");

async function typeOwn(tab) {
  await tab.choose({ mode: "Condition" });
  await tab.write("data", "mine: 7");
  await tab.write("source", "mine > 5");
}

async function showsOwn(tab) {
  await tab.shows(".cm-line", "mine > 5", "mine: 7");
  await tab.shows("#open option:checked", /: mine > 5$/);
}

/** Puppeteer's own would wait for a page to load. */
const go = (tab, steps) => tab.page.evaluate((steps) => globalThis.history.go(steps), steps);

inTab("work outlasts a reload, a visit to another page and the tab itself", async (tab) => {
  await typeOwn(tab);
  await tab.page.reload();
  await showsOwn(tab);
  await tab.page.goto(addressOf("dist/manual/flow.html"));
  await go(tab, -1);
  await showsOwn(tab);
  const later = await tab.another(PAGE);
  await showsOwn(later);
  await later.shows("option:checked", "flow", "Condition", /mine/);
});

inTab("work outlasts every choice, and Back and Forward", async (tab) => {
  await typeOwn(tab);
  for (const choice of [{ dialect: "algal" }, { mode: "Workflow" }, { dialect: "flow" }, { mode: "Expression" }]) {
    await tab.choose(choice);
    await showsOwn(tab);
  }
  await tab.choose({ open: "Should we page?" });
  await tab.shows("#notice", /^Your own texts are kept/);
  await go(tab, -1);
  await showsOwn(tab);
  await go(tab, -1);
  await tab.shows("#open option:checked", /^Review a draft/);
  await go(tab, 1);
  await showsOwn(tab);
  await tab.choose({ open: "A blank page" });
  await tab.choose({ open: "flow: mine > 5" });
  await showsOwn(tab);
  await tab.shows("[label='Your work'] option", "flow: mine > 5");
});

inTab("a first scenario leaves the user's own one a step back", async (tab) => {
  await tab.write("data", "# mine");
  await tab.click("#first-scenario");
  await tab.shows("#data .cm-line:first-child", "inputs:");
  await go(tab, -1);
  await tab.shows("#data .cm-line", "# mine");
});

inTab("two tabs that edit one draft both keep their work", async (tab) => {
  await typeOwn(tab);
  await showsOwn(tab);
  const other = await tab.another(PAGE);
  await other.write("source", "mine > 6");
  await tab.page.bringToFront();
  await tab.shows("[label='Your work'] option", "flow: mine > 6");
  await tab.write("source", "mine > 4");
  await tab.shows("[label='Your work'] option", "flow: mine > 4", "flow: mine > 6");
});

inTab("no draft is dropped to make room for another", async (tab) => {
  await tab.page.evaluate(() => {
    for (let n = 0; n < 200; n++) {
      const state = { dialect: "flow", mode: "expr", source: `${n}`, data: "" };
      localStorage.setItem(`flowexpr-playground:old${n}`, JSON.stringify({ savedAt: n, state }));
    }
  });
  await typeOwn(tab);
  await tab.shows("[label='Your work'] option", "flow: mine > 5", ...Array(200).fill(/^flow: \d+$/));
});

inTab("a draft is deleted only after asking", async (tab) => {
  await typeOwn(tab);
  for (const answer of ["dismiss", "accept"]) {
    await showsOwn(tab);
    tab.page.once("dialog", (dialog) => dialog[answer]());
    await tab.click("#delete");
  }
  await tab.shows("#open option:checked", "Should we page?");
  assert.equal(await tab.page.evaluate("localStorage.length"), 0);
});

inTab("if the storage is full, the page says so, keeps the work itself, and asks before it is left", async (tab) => {
  const wouldAsk = () => tab.page.evaluate('!dispatchEvent(new Event("beforeunload", { cancelable: true }))');
  assert.equal(await wouldAsk(), false);
  await tab.page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(key, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await typeOwn(tab);
  await tab.shows("#notice", /^The browser has no room/);
  await tab.choose({ open: "Should we page?" });
  await go(tab, -1);
  await showsOwn(tab);
  assert.equal(await wouldAsk(), true);
});

inTab("a pasted file of another format is recognised, and stays", async (tab) => {
  const recipe = '{"steps": [{"id": "nap", "op": "sleep"}]}';
  await tab.write("source", recipe);
  await tab.shows("#dialect option:checked", "lemonade");
  await tab.shows("#source .cm-line", recipe);
  await tab.shows("#data .cm-placeholder", /^The inputs/);

  await tab.choose({ dialect: "flow-core" });
  await tab.write("data", "results: {nap: {output: 1}}");
  await tab.write("source", "flow: 1\nsteps: [{id: nap}]");
  await tab.shows("#result .badge", "completed");
  await tab.shows("#dialect option:checked", "flow-core");

  await tab.choose({ mode: "Condition" });
  await tab.write("source", recipe);
  await tab.choose({ mode: "Workflow" });
  await tab.shows("#dialect option:checked", "lemonade");
  await tab.shows(".cm-line", recipe, "results: {nap: {output: 1}}");
});

inTab("a link restores everything, and editing it leaves the link a step back", async (tab) => {
  await tab.choose({ dialect: "lwir", mode: "Text" });
  await tab.write("source", "é😀 {{ input.n }} #&%");
  await tab.write("data", "input: {n: 3}");
  await tab.page.evaluate("navigator.clipboard.writeText = async (text) => void (globalThis.copied = text)");
  await tab.click("#share");
  await tab.shows("#notice", /^The link is copied/);

  const other = await tab.another(await tab.page.evaluate("copied"));
  await other.shows("option:checked", "lwir", "Text", "A link");
  await other.shows("#result pre", "é😀 3 #&%");
  await other.write("data", "input: {n: 4}");
  await other.shows("#result pre", "é😀 4 #&%");
  assert.equal(await other.page.evaluate("location.hash"), "");
  await other.page.reload();
  await other.shows("#result pre", "é😀 4 #&%");
  await go(other, -1);
  await other.shows("#result pre", "é😀 3 #&%");
});

inTab(
  "a link that version 0.1 made opens",
  async (tab) => {
    await tab.shows("option:checked", "lemonade", "Condition", "A link");
    await tab.shows(".cm-line", "${tps} >= 40", "tps: 73.0 # é");
    await tab.shows("#result pre", "true");
  },
  {
    path: "dist/index.html#eJwVyMEJgDAMBdBVwtdjkYKCUNBdSpNDQRux8SQdyDlcTHzHd4Nz3CQZAjbZtUQWOOzKgoCkhbNlLXCoep3pz_62ozZaF5o8HDhaRIAdNdA8Dp46eh-0DyMJHBE",
  },
);

inTab("a link that is damaged, foreign or huge gives an example and says so", async (tab) => {
  const sound = { dialect: "flow", mode: "expr", source: "1", data: "" };
  const spoilt = [{ dialect: "constructor" }, { mode: "__proto__" }, { source: 1 }, { data: " ".repeat(2 ** 21) }];
  const follow = (fragment) => tab.page.evaluate((fragment) => void (globalThis.location.hash = fragment), fragment);
  for (const fragment of ["#%", linkTo(sound).slice(0, -6), ...spoilt.map((part) => linkTo({ ...sound, ...part }))]) {
    await follow(linkTo(sound));
    await tab.shows("#result pre", "1");
    await follow(fragment);
    await tab.shows("#notice", /^This link is damaged/);
    await tab.shows("#result pre", "answered: true");
  }
});
