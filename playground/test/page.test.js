// The page as a user works it. No test may make the browser complain, which it does of any breach of the policy.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { deflateSync } from "node:zlib";

import { launch } from "./browser.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

function inTab(name, work, { fragment, ...options } = {}) {
  test(name, async () => {
    const tab = await browser.open(fragment, options);
    await work(tab, tab.page);
    assert.deepEqual(tab.complaints, []);
    await tab.page.close();
  });
}

const linkTo = (state) => `#${deflateSync(JSON.stringify(state)).toString("base64url")}`;

for (const [dialect, source, data, result, type] of [
  ["flow", "xs | map(it * 2) | sum", "xs: [1, 2]", "6", "int"],
  ["lemonade", "${a} / 2", "a: 4", "2.0", "float"],
  ["algal", '["sconcat", ["get", "a"], "b"]', '{"a": "a"}', '"ab"', "string"],
  ["lwir", 'input.id == "007"', "input: {id: 7}", "true", "bool"],
  ["pyconveyor", "ctx.a or ctx.b", "ctx: {a: 0}", "null", "null"],
]) {
  inTab(`${dialect}: every example runs, and so does what is typed`, async (tab, page) => {
    await tab.choose({ dialect });
    for (const example of await page.locator("#example option:enabled").allTextContents()) {
      await tab.choose({ example });
      const isMistake = example === "A misspelt key";
      assert.equal(await page.locator(".problems li").count(), Number(isMistake), example);
      assert.match(await page.textContent("#result"), /fuel \d|as expected/, example);
      assert.doesNotMatch(await page.textContent("#result"), /not as expected/, example);
    }
    await tab.choose({ mode: "Expression" });
    await tab.write("source", source);
    await tab.write("data", data);
    await tab.shows("#result pre", result);
    await tab.shows("#result .fact", `type ${type}`, /^fuel \d+$/);
    await tab.shows("#example option:checked", "Your own");
  });
}

inTab("the page opens with the review loop, which ends on the second draft", async (tab, page) => {
  await tab.shows("option:checked", "flow", "Workflow", /^Review a draft/);
  await tab.shows("#result .badge", "completed", "as expected");
  assert.match(await page.textContent(".steps"), /write#1\/review@1 rate limited.*write#1\/review@2 after 4s/s);
});

inTab("the explanation names the part that decided, and masks secrets", async (tab) => {
  await tab.choose({ example: "Should we page?" });
  await tab.write("source", "inputs.ticket < 5 or secrets.pager_token == ''");
  await tab.shows("#explanation .outcome", "***", "false", "4821", "***", "***");
  await tab.write("source", "inputs.ticket < 5 and true");
  await tab.shows(".summary", /^false because .*inputs.ticket is 4821$/);
});

inTab("an error is underlined in the text that has it, and can be fixed", async (tab, page) => {
  await tab.choose({ example: "Should we page?" });
  await tab.write("source", "'😀' != inputs.subjetc");
  await tab.shows("#source .cm-lintRange-error", "subjetc");
  await tab.shows("#source .problems .help", "did you mean subject?");

  await tab.write("source", "true && false");
  // The button belongs to the earlier fault until this help is shown.
  await tab.shows("#source .problems .help", "write and");
  await page.click("#source .fix");
  await tab.shows("#source .cm-line", "true and false");
  await tab.shows("#result pre", "false");

  await tab.write("data", "a: 1\nb: [");
  await tab.shows("#data .problems .place", /^error 2:/);
  await tab.shows("#result .none", "None: the context cannot be read.");
});

inTab("a dry run draws the path taken, and follows the scenario", async (tab, page) => {
  await tab.choose({ dialect: "lemonade", mode: "Workflow" });
  await tab.shows(".way.taken title", /^load → measure/, /^measure → unload/);
  await tab.shows(".step.skipped .name", "load_small", "diagnose");

  const results = "load: {error: no room}, load_small: {output: {}}, measure: {error: no answer}";
  await tab.write("data", `results: {${results}}\nexpect: {status: completed}`);
  await tab.shows(".way.taken title", /^load → load_small/, "load_small → measure");
  await tab.shows("#result .badge", "failed", "not as expected");
  await tab.shows("#data .cm-lintRange-warning", "status");
  assert.match(await page.textContent(".steps"), /no room/);
});

inTab("no line of a graph is cut off", async (tab, page) => {
  await tab.choose({ dialect: "lwir", mode: "Workflow" });
  const [frame, drawn] = await page.$eval("#graph svg", (svg) =>
    [svg.viewBox.baseVal, svg.getBBox()].map(({ x, y, width, height }) => [-x, -y, x + width, y + height]),
  );
  assert(drawn.every((edge, side) => edge <= frame[side]));
});

inTab("completion and hover work by keyboard, in a source and in a workflow", async (tab, page) => {
  await tab.choose({ mode: "Expression" });
  await tab.write("data", "user: {name: Ada, 'Full Name': Ada L}");
  await tab.write("source", "user");
  await page.keyboard.type(".");
  await tab.shows(".cm-completionLabel", "name", "Full Name");
  await page.keyboard.type("Fu");
  await tab.accept("Full Name");
  await page.keyboard.type(" | uppe");
  await tab.shows(".cm-completionInfo p", /upper case/, /gives/);
  await tab.accept("upper");
  await tab.shows("#result pre", '"ADA L"');
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Control+i");
  await tab.shows(".cm-tooltip-hover strong", "upper");

  await tab.choose({ mode: "Workflow" });
  await tab.write("source", 'flow: 1\nsteps:\n- id: rate\n- id: page\n  text: "{{ steps.');
  await page.keyboard.press("Control+Space");
  await tab.shows(".cm-completionLabel", "rate");
});

inTab("Tab goes through the choices and both editors, and is never trapped", async (tab, page) => {
  // Each reason that can be unfolded is a stop too.
  const reasons = await page.$$eval("#explanation summary", (all) => all.map(() => "explanation"));
  for (const id of ["dialect", "mode", "example", "share", "source", ...reasons, "data"]) {
    await page.keyboard.press("Tab");
    assert.equal(await page.$eval("body", (body) => body.ownerDocument.activeElement.closest("[id]").id), id);
  }
  await tab.choose({ example: "A misspelt key" });
  for (const button of ["Fix", "error 1:21"]) {
    await page.keyboard.press("Shift+Tab");
    assert.equal(await page.textContent(":focus"), button);
  }
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("F8");
  await page.keyboard.insertText("score");
  await tab.shows("#result pre", "false");
});

inTab("a link restores everything in another tab", async (tab, page) => {
  await tab.choose({ dialect: "lwir", mode: "Text" });
  await tab.write("source", "é😀 {{ input.n }} #&%");
  await tab.write("data", "input: {n: 3}");
  await page.click("#share");
  await tab.shows("#notice", /^The link is copied/);
  const link = new URL(await page.evaluate(() => navigator.clipboard.readText()));
  assert.equal(link.href, page.url());

  const other = await browser.open(link.hash);
  await other.shows("option:checked", "lwir", "Text", "Your own");
  await other.shows("#result pre", "é😀 3 #&%");
  await other.write("data", "input: {n: 4}");
  await other.shows("#result pre", "é😀 4 #&%");
  assert.equal(new URL(other.page.url()).hash, "");
});

inTab("a link that is damaged, foreign or huge gives an example and says so", async (tab, page) => {
  const sound = { dialect: "flow", mode: "expr", source: "1", data: "" };
  const spoilt = [{ dialect: "constructor" }, { mode: "__proto__" }, { source: 1 }, { data: " ".repeat(2 ** 21) }];
  const address = page.url();
  for (const fragment of ["#%", linkTo(sound).slice(0, -6), ...spoilt.map((part) => linkTo({ ...sound, ...part }))]) {
    await page.goto(address + linkTo(sound));
    await tab.shows("#result pre", "1");
    await page.goto(address + fragment);
    await tab.shows("#notice", /^This link is damaged/);
    await tab.shows("#result pre", "answered: true");
  }
});

const MARKUP = "<img src=x onerror=alert(1)><b>";

inTab(
  "markup is only ever text",
  async (tab, page) => {
    const isText = async (selector) => {
      await page.locator(selector).getByText(MARKUP).first().waitFor();
      assert.equal(await page.locator("[onerror], b").count(), 0);
    };
    await isText("#result");
    await isText("#explanation");
    await tab.write("source", "{{ a.nothing }}");
    await isText("#source .problems");
    await tab.write("source", "{{ a.");
    await page.keyboard.press("Control+Space");
    await isText(".cm-tooltip-autocomplete");

    await tab.choose({ dialect: "lemonade", mode: "Workflow" });
    const steps = [
      { id: "a", op: "sleep", params: { [MARKUP]: MARKUP }, branch: [{ when: `'${MARKUP}'`, goto: MARKUP }] },
      { id: MARKUP, op: "sleep" },
    ];
    await tab.write("source", JSON.stringify({ steps }));
    await tab.write("data", JSON.stringify({ results: { a: { output: {} }, [MARKUP]: { error: MARKUP } } }));
    for (const selector of ["#result", ".steps", "#graph .name"]) await isText(selector);
  },
  { fragment: linkTo({ dialect: "flow", mode: "text", source: "{{ a }}", data: `a: {"${MARKUP}": "${MARKUP}"}` }) },
);

inTab("the policy is in force, and a breach of it would be noticed", async (tab, page) => {
  await assert.rejects(
    page.$eval("#result", (result) => (result.innerHTML = "<b>")),
    /TrustedHTML/,
  );
  await assert.rejects(page.addScriptTag({ content: "1" }), /TrustedScript/);
  await assert.rejects(page.addStyleTag({ content: "b {}" }), /Content Security Policy/);
  assert.notDeepEqual(tab.complaints.splice(0), []);
});

inTab(
  "at phone width and in the dark, it is dark and nothing sticks out",
  async (tab, page) => {
    for (const dialect of ["flow", "lwir", "lemonade"]) {
      await tab.choose({ dialect, mode: "Workflow" });
      assert.equal(await page.$eval("html", (html) => html.scrollWidth), 320);
    }
    const background = await page.$eval("body", (body) => globalThis.getComputedStyle(body).backgroundColor);
    assert(background.match(/\d+/g).every((channel) => channel < 64));
  },
  { viewport: { width: 320, height: 640 }, colorScheme: "dark" },
);
