// Nothing that a user has typed is lost, and links open.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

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

async function copyLink(tab) {
  await tab.page.evaluate("navigator.clipboard.writeText = async (text) => void (globalThis.copied = text)");
  await tab.click("#share");
  await tab.shows("#notice", /^The link is copied/);
  return tab.page.evaluate("copied");
}

const stateIn = (link) => JSON.parse(inflateSync(Buffer.from(link.split("#")[1], "base64url")));

/** Puppeteer's own would wait for a page to load. */
const go = (tab, steps) => tab.page.evaluate((steps) => globalThis.history.go(steps), steps);
const follow = (tab, fragment) => tab.page.evaluate((fragment) => void (globalThis.location.hash = fragment), fragment);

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
  await tab.shows("#result .badge", "completed", "as expected");
  await tab.shows("#notice", "The dialect is now lemonade, to fit this file.");

  // The scenario that the page wrote gives way to one for the next file.
  await tab.write("source", recipe.replace("nap", "doze"));
  await tab.shows(".step.completed .name", "doze");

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

  const other = await tab.another(await copyLink(tab));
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

/** What version 0.1 gave as the link to each of its examples. */
const OLD_LINKS = JSON.parse(readFileSync(new URL("links-of-0.1.json", import.meta.url), "utf8"));

inTab(
  "the links that version 0.1 made open whole, and still run",
  async (tab) => {
    for (const [name, link] of Object.entries(OLD_LINKS)) {
      await follow(tab, link);
      // Following a link clears the notice that the last one was copied.
      await tab.shows("#notice", "");
      await tab.settled();
      assert.deepEqual(await tab.texts(".problems li"), [], name);
      assert.match((await tab.texts("#result .heading"))[0], /fuel \d|(?<!not )as expected/, name);
      // An editor draws only the lines in view, but a new link holds all of them.
      assert.deepEqual(stateIn(await copyLink(tab)), stateIn(link), name);
    }
  },
  { path: `dist/index.html${Object.values(OLD_LINKS)[0]}` },
);

inTab("a link that is slow to unpack does not displace the page that Back has led to", async (tab) => {
  await typeOwn(tab);
  await showsOwn(tab);
  await tab.page.evaluate(() => {
    const { read } = ReadableStreamDefaultReader.prototype;
    const released = new Promise((release) => (globalThis.release = release));
    ReadableStreamDefaultReader.prototype.read = async function () {
      globalThis.isUnpacking = true;
      const chunk = await released.then(() => read.call(this));
      // By the next task, the page has done whatever it does with the link.
      if (chunk.done) setTimeout(() => (globalThis.isUnpacked = true));
      return chunk;
    };
    globalThis.addEventListener("popstate", () => (globalThis.isBack = !globalThis.location.hash));
  });
  await follow(tab, linkTo({ dialect: "flow", mode: "expr", source: "1", data: "" }));
  await tab.holds("globalThis.isUnpacking");
  await go(tab, -1);
  await tab.holds("globalThis.isBack");
  await tab.page.evaluate("release()");
  await tab.holds("globalThis.isUnpacked");
  assert.deepEqual(await tab.texts(".cm-line"), ["mine > 5", "mine: 7"]);
});

inTab("a link that is damaged, foreign or huge gives an example and says so", async (tab) => {
  const sound = { dialect: "flow", mode: "expr", source: "1", data: "" };
  const spoilt = [{ dialect: "constructor" }, { mode: "__proto__" }, { source: 1 }, { data: " ".repeat(2 ** 21) }];
  for (const fragment of ["#%", linkTo(sound).slice(0, -6), ...spoilt.map((part) => linkTo({ ...sound, ...part }))]) {
    await follow(tab, linkTo(sound));
    await tab.shows("#result pre", "1");
    await follow(tab, fragment);
    await tab.shows("#notice", /^This link is damaged/);
    await tab.shows("#result pre", "answered: true");
  }
});
