// Completion, hover, previews and dry runs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import {
  complete,
  completeFile,
  completeScenario,
  Context,
  dialects,
  dryRun,
  firstScenario,
  FlowexprError,
  hover,
  hoverFile,
  lint,
  preview,
} from "flowexpr";
import * as lite from "flowexpr/lite";

const labels = (offered) => offered.map(({ label }) => label);
/** Each problem's code, with the text that it underlines. */
const underlined = (text, problems) => problems.map(({ code, span }) => [code, text.slice(...span)]);

const FILE = `\ufeffflow: 1\r
steps:\r
  - {id: rate, say: "😀", output: {type: object, properties: {score: "float"}}}\r
  - {id: page, when: steps.rate.output.score > 0.8}\r
`;

test("a sample is an object, a text or a Context, and declared types win over it", () => {
  const user = { name: "ada", age: 36 };
  for (const context of [{ user }, JSON.stringify({ user }), "user: {name: ada, age: 36}", new Context({ user })]) {
    assert.deepEqual(labels(complete("user.", 5, { context })), ["name", "age"]);
  }
  const types = { user: { type: "object", properties: { id: { type: "integer" } } } };
  assert.deepEqual(labels(complete("user.", 5, { context: { user }, types })), ["id"]);
  assert.deepEqual(complete("user.", 5, { context: "user: {name" }), []);
});

test("offsets and spans index JavaScript's strings", () => {
  const [source, options] = ["😀\ud800 {{ user.na", { mode: "text", context: { user: { name: "ada" } } }];
  const [{ span, insert }] = complete(source, source.length, options);
  assert.equal(source.slice(0, span[0]) + insert + source.slice(span[1]), `${source}me`);
  assert.equal(source.slice(...hover(source, 8, options).span), "user");
  assert.equal(hover(source, 1, options), null);

  const offset = FILE.indexOf("score >");
  assert.deepEqual(labels(completeFile(FILE, offset)), ["score"]);
  assert.deepEqual(hoverFile(FILE, offset).span, [offset, offset + 5]);
  assert.equal(hoverFile(FILE, offset).detail, "float");
});

test("the keys of a file and of a scenario are completed", () => {
  assert.equal(completeFile("", 0)[0].insert, "flow: 2");
  const scenario = "\ufeff# 😀\nresults:\n  rate: {output: {sc";
  const [{ span, insert }] = completeScenario(FILE, scenario, scenario.length);
  assert.equal(scenario.slice(0, span[0]) + insert, `${scenario}ore: `);
  assert.deepEqual(labels(completeScenario(FILE, "results: {}", 10)), ["rate", "page"]);
  assert.deepEqual(labels(completeScenario("steps: [", "expect: {}", 9)), ["status", "steps", "output", "error"]);
});

test("a bad input is underlined in the scenario", () => {
  const scenario = "inputs: {levle: 1}";
  assert.deepEqual(underlined(scenario, dryRun(FILE, scenario).problems.scenario), [["unknown_name", "levle"]]);
});

test("filters come with their documentation, and the host's are among them", () => {
  const offered = complete("'a' | ", 6, { functions: { "acme.slug": (text) => text } });
  assert(labels(offered).includes("acme.slug") && !labels(offered).includes("sum"));
  assert.match(offered.find(({ label }) => label === "upper").documentation, /upper case/);
});

test("a wrong argument throws, and an offset past the end is the end", () => {
  for (const wrong of [
    () => complete("a", -1),
    () => hover("a", 0.5),
    () => completeFile(7, 0),
    () => preview("1", {}),
    () => preview("1", "", { dialect: "cobol" }),
    () => dryRun(FILE),
  ]) {
    assert.throws(wrong, FlowexprError);
  }
  assert.deepEqual(labels(complete("a.", 99, { context: { a: { b: 1 } } })), ["b"]);
});

test("a preview has the result in the source's own format, with its type, fuel and explanation", () => {
  const { result, fuel, explanation, problems } = preview("n + 1", '{"n": 9007199254740993}');
  assert.deepEqual(
    [result, problems],
    [
      { text: "9007199254740994", type: "int" },
      { source: [], context: [] },
    ],
  );
  assert.equal(fuel, lite.compile("n + 1").run({ n: 1 }).fuel);
  assert.match(explanation.text, /└─ n {2}→ {2}9007199254740993$/);

  assert.deepEqual(preview("null").result, { text: "null", type: "null" });
  assert.equal(preview("to: ${n}", "n: 2.0", { dialect: "lemonade", mode: "template" }).result.text, "to: 2.0");
  assert.equal(preview('a "{{ n }}"', "n: 1", { mode: "text" }).result.text, 'a "1"');
  assert.equal(preview("2 | acme.twice", "", { functions: { "acme.twice": (n) => 2 * n } }).result.text, "4");
  assert.equal(preview("key", "key: k-1815", { secrets: ["key"] }).explanation.value, "***");
});

test("a preview places each fault in the text that has it", () => {
  const template = "# 😀\nto: ['é {{ user.nmae }}']";
  const failed = preview(template, "user: {name: ada}", { mode: "template" });
  assert.deepEqual(underlined(template, failed.problems.source), [["missing", "nmae"]]);
  assert(failed.fuel > 0 && !("result" in failed));

  const program = '["add", 1,\n  ["div", 1, 0]]';
  const { problems } = preview(program, "", { dialect: "algal" });
  assert.deepEqual(underlined(program, problems.source), [["EXPR_DIV_ZERO", '"div"']]);

  const both = preview("a | lenght", "7");
  assert.deepEqual(underlined("a | lenght", both.problems.source), [["unknown_function", "lenght"]]);
  assert.deepEqual(underlined("7", both.problems.context), [["type", "7"]]);
  assert(!("fuel" in both));
});

test("every example's dry run is as its scenario expects", () => {
  const examples = new URL("../../../examples/", import.meta.url);
  const names = readdirSync(examples, { recursive: true }).filter((name) => name.endsWith(".scenario.yaml"));
  assert(names.length >= 10);
  for (const url of names.map((name) => new URL(name, examples))) {
    const scenario = readFileSync(url, "utf8");
    const workflow = readFileSync(new URL(scenario.match(/^workflow: (.*)$/m)[1], url), "utf8");
    assert.deepEqual(dryRun(workflow, scenario).differences, [], url.pathname);
  }
});

test("a dry run gives the graph, and places what is not as expected", () => {
  const scenario = "# 😀\nresults: {rate: {output: {score: 0.5}}}\nexpect: {steps: {page: {status: completed}}}";
  const { graph, report, differences } = dryRun(FILE, scenario, { explain: true });
  assert.deepEqual(graph, {
    steps: [
      { id: "rate", status: "completed", runs: 1 },
      { id: "page", status: "skipped", runs: 0 },
    ],
    ways: [{ from: "rate", to: "page", jumps: [], taken: true }],
  });
  assert.equal(report.steps[1].explanations[0].summary, "false because `steps.rate.output.score` is 0.5");
  const placed = differences.map(({ path, span }) => [path, scenario.slice(...span)]);
  assert.deepEqual(placed, [["steps.page.status", "status"]]);
});

test("a dry run places the faults of the workflow, of the scenario and of the run", () => {
  const [broken, unreadable] = [FILE.replace("steps.rate", "steps.rtae"), "results: ["];
  const { problems, report } = dryRun(broken, unreadable);
  assert.deepEqual(underlined(broken, problems.workflow), [["unknown_name", "rtae"]]);
  assert.deepEqual([problems.scenario.length, report], [1, undefined]);

  const stranger = "results: {rtae: {output: {}}}";
  assert.equal(stranger.slice(...dryRun(FILE, stranger).problems.scenario[0].span), "rtae");

  const failed = dryRun(FILE, "results: {rate: {output: {}}}");
  assert.deepEqual(underlined(FILE, failed.problems.workflow), [["missing", "score"]]);
  assert.equal(failed.report.status, "failed");
});

test("lint gives errors, or else warnings and the names that the sample lacks, and runs nothing", () => {
  const context = { user: { name: "ada" } };
  const source = "'😀' == user.nmae and usr.name";
  const found = lint(source, { context });
  assert.deepEqual(underlined(source, found), [
    ["not-in-context", "nmae"],
    ["not-in-context", "usr"],
  ]);
  assert.deepEqual(found[0].fix, { span: found[0].span, replacement: "name", guess: true });
  assert.deepEqual(lint(source), []);
  assert.deepEqual(lint("n | acme.never", { context: { n: 1 }, functions: { "acme.never": () => assert.fail() } }), []);
  assert.deepEqual(underlined("Hi {{ 1 | uper }}", lint("Hi {{ 1 | uper }}", { mode: "template" })), [
    ["unknown_function", "uper"],
  ]);
  const program = '[ "sconct", "a", "b" ]';
  assert.deepEqual(lint(program, { dialect: "algal" })[0].fix, {
    span: [2, 10],
    replacement: '"sconcat"',
    guess: true,
  });
});

test("masking can be turned off", () => {
  assert.equal(preview("env.stage", "env: {stage: production}").explanation.value, "***");
  assert.equal(preview("env.stage", "env: {stage: production}", { secrets: false }).explanation.value, '"production"');
  const played = (secrets) =>
    dryRun("flow: 1\nsteps: [{id: a, to: '{{ env.stage }}'}]", "roots: {env: {stage: production}}", { secrets });
  assert.deepEqual(
    [played([]), played(false)].map(({ report }) => report.steps[0].params.to),
    ["***", "production"],
  );
});

test("a dry run names the dialect that it found, and its texts keep the order of keys", () => {
  const recipe = '{"steps": [{"id": "a", "op": "sleep", "params": {"b": 2, "10": 1, "9": 1}}]}';
  const { dialect, texts } = dryRun(recipe, "results: {a: {output: {}}}");
  assert.deepEqual([dialect, texts], ["lemonade", { output: "", params: ['b: 2\n"10": 1\n"9": 1'] }]);
  assert.equal(dryRun("a: 1", "").dialect, undefined);
});

test("a first scenario completes its workflow, and a workflow with errors has none", () => {
  const scenario = firstScenario(FILE);
  assert.match(scenario, /^results:\n {2}rate:/);
  assert.deepEqual(dryRun(FILE, scenario).differences, []);
  assert.throws(() => firstScenario(FILE.replace("steps.rate", "steps.rtae")), /^FlowexprError: 4:\d+: .*rtae/);
  assert.throws(() => firstScenario("a: 1"), /no workflow file/);
});

test("the small entry point has none of this", () => {
  for (const name of ["complete", "completeFile", "hover", "hoverFile", "preview", "dryRun"]) assert(!(name in lite));
});

test("the engine lists its dialects", () => {
  const names = (list) => list.map(({ name }) => name);
  assert.deepEqual(names(dialects()), ["flow", "flow-core", "lemonade", "algal", "lwir", "pyconveyor", "github"]);
  assert.deepEqual(names(dialects().filter((dialect) => dialect.hasJsonPrograms)), ["algal"]);
});
