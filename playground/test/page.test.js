// Running what is typed, and what the page shows of it.

import assert from "node:assert/strict";

import { inTab } from "./browser.js";

const texts = (source, data, mode = "expr", dialect = "flow") => ({ state: { dialect, mode, source, data } });

inTab("the page opens with the review loop, which ends on the second draft", async (tab) => {
  await tab.shows("option:checked", "flow", "Workflow", /^Review a draft/);
  await tab.shows("#result .badge", "completed", "as expected");
  await tab.shows(".steps", /write#1\/review@1: rate limited.*write#1\/review@2: after 4s/s);
});

inTab("each dialect has an example that runs for each of its modes, and a page in the manual", async (tab) => {
  const runs = async (name) => {
    const isMistake = name.endsWith("A misspelt key");
    assert.equal((await tab.texts(".problems li")).length, Number(isMistake), name);
    assert.match((await tab.texts("#result .heading"))[0], /fuel \d|(?<!not )as expected/, name);
  };
  for (const dialect of await tab.texts("#dialect option")) {
    await tab.choose({ dialect });
    for (const mode of await tab.texts("#mode option")) {
      await tab.choose({ mode });
      await runs(`${dialect} in ${mode}`);
    }
    for (const open of await tab.texts("[label=Examples] option")) {
      await tab.choose({ open });
      await runs(`${dialect}: ${open}`);
    }
    const { href, hash } = new URL(await tab.read("#language", ([link]) => link.href));
    const manual = await (await fetch(href)).text();
    assert(manual.includes(hash ? `id="${hash.slice(1)}"` : "<h1"), href);
  }
  for (const href of await tab.read("#about a", (links) => links.map((link) => link.href))) {
    assert((await fetch(href)).ok, href);
  }
});

inTab("what is typed runs in each dialect", async (tab) => {
  await tab.choose({ mode: "Expression" });
  for (const [dialect, source, data, result, type] of [
    ["flow", "xs | map(it * 2) | sum", "{xs: [1, 2]}", "6", "int"],
    ["lemonade", "${a} / 2", "a: 4", "2.0", "float"],
    ["algal", '["sconcat", ["get", "a"], "b"]', '{"a": "a"}', '"ab"', "string"],
    ["lwir", 'input.id == "007"', "input: {id: 7}", "true", "bool"],
    ["pyconveyor", "ctx.a or ctx.b", "ctx: {a: 0}", "null", "null"],
  ]) {
    await tab.choose({ dialect });
    await tab.write("source", source);
    await tab.write("data", data);
    await tab.shows("#result pre", result);
    await tab.shows("#result .fact", `type ${type}`, /^fuel \d+$/);
  }
});

inTab(
  "the explanation names the part that decided, and masks secrets unless it is told not to",
  async (tab) => {
    await tab.shows("#explanation .outcome", "***", "false", "4821", "***", "***");
    await tab.click("#mask");
    await tab.shows("#explanation .outcome", "false", "false", "4821", "false", '"live"');
    await tab.write("source", "ticket < 5 and true");
    await tab.shows(".summary", /^false because .*ticket is 4821$/);
  },
  texts("ticket < 5 or env.stage == ''", "ticket: 4821\nenv: {stage: live}"),
);

inTab(
  "a summary keeps the backticks of a value, and of a source",
  async (tab) => {
    await tab.shows(".summary", 'false because note is "run `ls` now"');
    await tab.write("source", "note == 'a`b' and true");
    await tab.shows(".summary", /note == 'a`b'.*"run `ls` now"$/);
  },
  texts("note == ''", "note: run `ls` now"),
);

inTab(
  "a fault is underlined in the text that has it, and can be fixed",
  async (tab) => {
    await tab.shows("#source .cm-lintRange-error", "scroe");
    await tab.shows("#source .problems .help", "did you mean score?");
    await tab.click("#source .fix");
    await tab.shows("#result pre", "true");

    await tab.write("source", "false and output.scroe > 1");
    await tab.shows("#source .cm-lintRange-warning", "scroe");
    await tab.click("#source .fix");
    await tab.shows("#source .cm-line", "false and output.score > 1");

    await tab.write("data", "a: 1\nb: [");
    await tab.shows("#data .problems .place", /^error 2:/);
    await tab.shows("#result .none", "None: the context cannot be read.");
  },
  texts("'😀' != '' and output.scroe > 0", "output: {score: 1}"),
);

inTab(
  "a misspelt step has a fix in the workflow and in the scenario, and a bad input is underlined",
  async (tab) => {
    await tab.shows("#source .cm-lintRange-error", "pgae");
    await tab.click("#source .fix");
    await tab.shows("#data .cm-lintRange-error", "paeg");
    await tab.click("#data .fix");
    await tab.shows("#data .cm-lintRange-error", "count");
    await tab.shows("#data .problems .wording", /^the input count is refused/);
  },
  texts(
    'flow: 1\ninputs: {count: "int"}\nsteps: [{id: page}]\noutputs: {sent: "{{ steps.pgae.output }}"}',
    "inputs: {count: many}\nresults: {paeg: {output: 1}}",
    "workflow",
  ),
);

const WARNED = Array.from({ length: 10 }, (_, n) => `  - {id: s${n}, when: "steps.first.output or true"}`).join("\n");

inTab(
  "an error is listed before any number of warnings, and the rest can be shown",
  async (tab) => {
    await tab.shows("#source .place", /^error 14:/, ...Array(7).fill(/^warning/));
    await tab.shows("#source .more", "Show 3 more");
    await tab.click("#source .more");
    await tab.shows("#source .place", /^error/, ...Array(10).fill(/^warning/));
  },
  texts(`flow: 1\nsteps:\n  - id: first\n${WARNED}\n  - {id: last, when: steps.nothing.output}`, "", "workflow"),
);

inTab("a dry run draws the path taken, and follows the scenario", async (tab) => {
  await tab.choose({ dialect: "lemonade" });
  await tab.shows(".way.taken title", /^load → measure/, /^measure → unload/);
  await tab.shows(".step.skipped .name", "load_small", "diagnose");

  const results = "load: {error: no room}, load_small: {output: {}}, measure: {error: no `answer`}";
  await tab.write("data", `results: {${results}}\nexpect: {status: completed}`);
  await tab.shows(".way.taken title", /^load → load_small/, "load_small → measure");
  await tab.shows("#result .badge", "failed", "not as expected");
  await tab.shows("#data .cm-lintRange-warning", "status");
  await tab.shows(".steps", /no room.*no `answer`/s);
});

inTab(
  "a recipe may read a root of the scenario, and its keys keep their order",
  async (tab) => {
    await tab.shows(".steps pre", 'ms: 3\n"10": 1\n"9": 1');
    await tab.shows(".problems li");
  },
  texts(
    '{"steps": [{"id": "a", "op": "sleep", "params": {"ms": "${host.ms}", "10": 1, "9": 1}}]}',
    "roots: {host: {ms: 3}}\nresults: {a: {output: {}}}",
    "workflow",
    "lemonade",
  ),
);

inTab("GitHub's example tells why the release was skipped, with each step under its job", async (tab) => {
  await tab.choose({ dialect: "github" });
  await tab.shows("#result .badge", "failed", "as expected");
  await tab.shows(".step.skipped .name", "build", "release");
  await tab.shows(".steps > li:last-child", /release: test, which build needs, failed/);
  await tab.shows(".steps", /test\[1\]: os: windows-latest;/);
  assert.doesNotMatch((await tab.texts(".steps"))[0], /\{\}/);
  const left = Object.fromEntries(
    await tab.read(".steps strong", (ids) => ids.map((id) => [id.textContent, id.getBoundingClientRect().left])),
  );
  assert(left.test < left["test[1]"] && left["test[1]"] < left["test[1].unit"] && left.release === left.test);
});

inTab(
  "a file in the wrong dialect is told which to choose",
  async (tab) => {
    await tab.shows("#source .wording", /^this is a file of lemonade, but the chosen dialect is flow/);
    await tab.choose({ dialect: "lemonade" });
    await tab.shows("#result .badge", "completed");
  },
  texts('{"steps": [{"id": "nap", "op": "sleep"}]}', "results: {nap: {output: {}}}", "workflow"),
);

inTab(
  "a pasted workflow of GitHub's is recognised, and the page says what its scenario lacks or why nothing ran",
  async (tab) => {
    const steps = "[{id: tag, run: make}, {run: 'echo ${{ steps.tag.outputs.name }}'}]";
    await tab.write("source", `on: push\njobs:\n  build: {runs-on: ubuntu-latest, steps: ${steps}}`);
    await tab.shows("#dialect option:checked", "github");
    await tab.shows("#result .badge", "completed", "as expected");
    await tab.shows(".step.completed .name", "build");
    await tab.write("data", "roots: {github: {event_name: push}}");
    await tab.shows("#data .wording", /^the step build.tag runs and its outputs are read, but it has no result/);
    await tab.write("data", "roots: {github: {event_name: issues}}");
    await tab.shows("#result .badge", "skipped");
    await tab.shows("#result p", /issues/);
  },
);

inTab("completion and hover work by keyboard, and Enter after a whole name breaks the line", async (tab) => {
  await tab.choose({ mode: "Expression" });
  await tab.write("data", "user: {name: Ada, 'Full Name': Ada L}");
  await tab.write("source", "user");
  await tab.type(".");
  await tab.offers("name", "Full Name");
  await tab.type("Fu");
  await tab.offers("Full Name");
  await tab.press("Enter");
  await tab.type(" | upper");
  await tab.offers("upper");
  await tab.shows(".cm-completionInfo p", /upper case/, /gives/);
  await tab.press("Enter");
  await tab.shows("#source .cm-line", "user['Full Name'] | upper", "");
  await tab.shows("#result pre", '"ADA L"');
  await tab.press("ArrowLeft", "ArrowLeft", "Control+i");
  await tab.shows(".cm-tooltip-hover strong", "upper");
});

inTab("a workflow can be started from nothing", async (tab) => {
  await tab.choose({ open: "A blank page" });
  await tab.shows("#result .none", "None yet: the workflow is empty.");
  await tab.write("source", "flow: 1\n");
  await tab.type("step");
  await tab.offers("steps");

  await tab.write("source", 'flow: 1\nsteps:\n- id: rate\n- id: page\n  text: "{{ steps.');
  await tab.press("Control+Space");
  await tab.offers("rate");
  await tab.press("Enter");
  await tab.click("#first-scenario");
  await tab.shows("#notice", /^There is no first scenario: 5:/);

  await tab.click("#source .cm-line:last-child");
  await tab.press("End");
  await tab.type('.output.score }}"');
  await tab.click("#first-scenario");
  await tab.shows("#result .badge", "completed", "as expected");

  await tab.write("data", "");
  await tab.press("Control+Space");
  await tab.shows("#data .cm-tooltip-autocomplete li:first-child .cm-completionLabel", /^(?!workflow)/);
  await tab.write("data", "results:\n  ");
  await tab.press("Control+Space");
  await tab.offers("rate", "page");
});

inTab("an organism without a scenario is told how to get one", async (tab) => {
  await tab.choose({ dialect: "algal" });
  await tab.write("data", "");
  await tab.click("#first-scenario");
  await tab.shows("#notice code", "amount", "cell");
  await tab.shows("#data .help", /^start the scenario with cell: NAME/);
  await tab.write("data", "cell: amount");
  await tab.click("#first-scenario");
  await tab.shows("#result .badge", "completed", "as expected");
});

const USERS = JSON.stringify({ users: Array.from({ length: 20_000 }, (_, n) => ({ email: `e${n}`, name: `n${n}` })) });
const SLOW = "users | count(u, users | any(it.email == u.name))";

inTab(
  "a slow run shows that it works, lets the user type, and gives way to a later one",
  async (tab) => {
    // However fast the engine is, this worker never answers a question about the slow source.
    await tab.page.evaluate((slow) => {
      const { postMessage, terminate } = globalThis.Worker.prototype;
      Object.assign(globalThis.Worker.prototype, {
        postMessage(question) {
          if (question.given?.[0].source !== slow) postMessage.call(this, question);
          else globalThis.wasAsked = true;
        },
        terminate() {
          globalThis.wasStopped = true;
          terminate.call(this);
        },
      });
    }, SLOW);
    await tab.shows("#data .cm-line [class^=ͼ]");
    const isWorking = () => tab.read("#working", ([sign]) => sign.checkVisibility({ visibilityProperty: true }));
    await tab.write("source", SLOW);
    await tab.holds("globalThis.wasAsked");
    assert(await tab.until(isWorking, Boolean));
    await tab.write("source", "users[0]");
    await tab.type(".");
    await tab.offers("email", "name");
    await tab.press("Enter");
    await tab.shows("#result pre", '"e0"');
    assert.deepEqual([await isWorking(), await tab.page.evaluate("wasStopped")], [false, true]);

    await tab.write("source", `${SLOW} > 0`);
    await tab.shows("#source .problems .rule", "fuel");
  },
  texts("1", USERS),
);
