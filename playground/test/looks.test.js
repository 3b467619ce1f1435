// The graph, small screens, the keyboard and accessibility.

import assert from "node:assert/strict";

import { inTab, PHONE } from "./browser.js";

inTab("the graph tells how often a step ran, and no line of it is cut off", async (tab) => {
  await tab.shows(
    ".step .state",
    "completed, 2 runs",
    "completed, 2 runs",
    "completed, 3 runs",
    "completed",
    "skipped",
  );
  const loop = await tab.read(".way:has(.label) path", ([path]) =>
    [0, path.getTotalLength()].map((length) => path.getPointAtLength(length).x),
  );
  const side = await tab.read(".step rect", ([box]) => box.x.baseVal.value + box.width.baseVal.value);
  assert(loop.every((end) => Math.abs(end - side) < 1));
  await tab.choose({ dialect: "lwir" });
  const [frame, drawn] = await tab.read("#graph svg", ([svg]) =>
    [svg.viewBox.baseVal, svg.getBBox()].map(({ x, y, width, height }) => [-x, -y, x + width, y + height]),
  );
  assert(drawn.every((edge, side) => edge <= frame[side]));
});

const SIZES = ["small", "medium", "large"];
const steps = Array.from({ length: 40 }, (_, n) => ({
  id: `step_${n}`,
  op: "sleep",
  on_fail: `step_${Math.min(n + 7, 39)}`,
}));
steps[0].branch = SIZES.map((size, n) => ({
  when: `\${inputs.the_model_to_load.size_class} == '${size}'`,
  goto: `step_${n + 2}`,
}));
delete steps[39].on_fail;

inTab(
  "a large graph can be read, scrolled and zoomed, and its labels differ",
  async (tab) => {
    const labels = await tab.texts(".way .label");
    for (const size of SIZES) assert.equal(labels.filter((label) => label.includes(size + "'")).length, 1);

    const letters = async () => (await tab.box(".step .name text")).height;
    const scrolls = () =>
      tab.read(".frame", ([frame]) => frame.scrollHeight > frame.clientHeight || frame.scrollWidth > frame.clientWidth);
    const first = await letters();
    assert(first >= 11 && (await scrolls()));
    await tab.click("[aria-label='Zoom in']");
    const zoomed = await letters();
    assert(zoomed > first);
    await tab.write("data", "results: {step_0: {error: no}}");
    await tab.shows(".step.failed .name", "step_0");
    assert(Math.abs((await letters()) - zoomed) < 1);
    await tab.click(".buttons button:last-child");
    assert.equal(await scrolls(), false);
  },
  { state: { dialect: "lemonade", mode: "workflow", source: JSON.stringify({ steps }), data: "" } },
);

inTab("Tab goes through the choices and both editors, and is never trapped", async (tab) => {
  await tab.choose({ open: "A misspelt key" });
  const stops = "dialect mode open share language about source source source mask data".split(" ");
  for (const id of stops) {
    await tab.press("Tab");
    assert.equal(await tab.page.evaluate("document.activeElement.closest('[id]').id"), id);
  }
  await tab.press("Shift+Tab");
  for (const button of ["Fix", "error 1:21"]) {
    await tab.press("Shift+Tab");
    assert.equal(await tab.page.evaluate("document.activeElement.textContent"), button);
  }
  await tab.press("Shift+Tab", "F8");
  await tab.type("score");
  await tab.shows("#result pre", "false");
});

inTab("axe-core finds nothing, in the light or in the dark", async (tab) => {
  await tab.click("#about summary");
  for (const scheme of ["light", "dark"]) {
    await tab.read("html", ([page], scheme) => void (page.style.colorScheme = scheme), scheme);
    for (const open of [/^Review a draft/, "A blank page", "A misspelt key"]) {
      await tab.choose({ open });
      assert.deepEqual(await tab.violations(), [], `${open} in the ${scheme}`);
    }
    await tab.write("source", "inputs.subject | up");
    await tab.type("p");
    await tab.offers("upper");
    await tab.settled();
    assert.deepEqual(await tab.violations(), [], `a completion in the ${scheme}`);
  }
  await tab.read("#share", ([button]) => button.replaceChildren());
  assert.deepEqual(await tab.violations(), ["button-name: #share"]);
});

inTab(
  "on a narrow phone nothing sticks out, and the page is dark if the system is",
  async (tab, browser) => {
    for (const dialect of await tab.texts("#dialect option")) {
      await tab.choose({ dialect });
      assert.equal(await tab.read("html", ([page]) => page.scrollWidth - page.clientWidth), 0, dialect);
    }
    assert.deepEqual(await tab.violations(), []);
    // Firefox cannot be told to prefer the dark while it runs.
    if (browser === "firefox") return;
    await tab.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    const background = await tab.page.evaluate("getComputedStyle(document.body).backgroundColor");
    assert(background.match(/\d+/g).every((channel) => channel < 64));
  },
  { viewport: { width: 320, height: 640 } },
);

inTab(
  "on a phone a description leaves its list free, and the context stays in place while it is edited",
  async (tab) => {
    // Safari does not anchor scrolling by itself.
    await tab.read("html", ([page]) => void (page.style.overflowAnchor = "none"));
    await tab.choose({ open: "Should we page?" });
    await tab.write("data", "steps: {triage: {output: {labels: [urgent], score: 1}}}");
    await tab.shows("#result pre", "true");
    await tab.read("#data", ([section]) => section.scrollIntoView({ block: "center" }));
    const { top } = await tab.box("#data");
    await tab.write("data", "steps: {triage: {output: {labels: [urgent], scroe: 1}}}");
    await tab.shows("#source .problems .rule", "missing");
    assert(Math.abs((await tab.box("#data")).top - top) < 2);

    await tab.write("source", "'a' | ");
    await tab.type("s");
    await tab.shows(".cm-completionInfo[class*=narrow]", /filter/);
    const [list, card] = [await tab.box(".cm-tooltip-autocomplete > ul"), await tab.box(".cm-completionInfo")];
    assert(card.top >= list.bottom || card.bottom <= list.top);
    assert(card.left >= 0 && card.right <= PHONE.width);
    const [sentence, signatures] = [await tab.box(".cm-completionInfo p"), await tab.box(".cm-completionInfo pre")];
    assert(sentence.bottom <= signatures.top);
  },
  { viewport: PHONE },
);
