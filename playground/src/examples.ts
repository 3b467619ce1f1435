// What the page says of each dialect, and its examples, of which each mode has one.
// The workflows are those of the repository's `examples/`.

import type { Dialect } from "flowexpr";

import refundScenario from "../../examples/algal/late.scenario.yaml";
import refund from "../../examples/algal/refund.algal.json";
import review from "../../examples/flow/review.yaml";
import reviewScenario from "../../examples/flow/second-draft.scenario.yaml";
import triage from "../../examples/flow/triage.yaml";
import triageScenario from "../../examples/flow/urgent.scenario.yaml";
import release from "../../examples/github/release.yml";
import releaseScenario from "../../examples/github/skipped-release.scenario.yaml";
import benchmark from "../../examples/lemonade/benchmark.json";
import benchmarkScenario from "../../examples/lemonade/fast.scenario.yaml";
import notes from "../../examples/lwir/release-notes.json";
import notesScenario from "../../examples/lwir/second-draft.scenario.yaml";
import invoices from "../../examples/pyconveyor/invoices.yaml";
import invoicesScenario from "../../examples/pyconveyor/smudged.scenario.yaml";
import type { State } from "./state.js";

interface Example extends Omit<State, "dialect"> {
  name: string;
}

function workflow(name: string, source: string, scenario: string): Example {
  // The file that a scenario names means nothing here.
  return { name, mode: "workflow", source: source.trimEnd(), data: scenario.replace(/^workflow:.*\n/m, "").trimEnd() };
}

const ticket = `inputs:
  ticket: 4821
  subject: Charged twice
  opened: 2027-03-14T09:00:00Z
steps:
  triage:
    output:
      score: 0.62
      labels: [billing, urgent]
secrets:
  pager_token: not-a-real-token`;

const prompt = `Answer ticket {{ inputs.ticket }}, "{{ inputs.subject }}".
Its labels are {{ steps.triage.output.labels | join(" and ") }}.`;

const order = `order:
  limit: 3
  lines:
    - {sku: bolt, qty: 2, price: 0.4}
    - {sku: hinge, qty: 5, price: 3.5}
    - {sku: panel, qty: 4, price: 12}`;

const job = `inputs: {model: Qwen3-8B-GGUF, ctx: 32768}
baseline: {ttft_ms: 220}
best: {ttft_ms: 200, tps: 73.0}`;

const application = `input: {ticketId: 7, name: Ada}
steps:
  credit:
    output: {score: 640}`;

const extraction = `ctx:
  documents: [invoice.pdf, receipt.pdf]
steps:
  extract: {total: 120, confidence: 0.72}
  recheck: null`;

const pullRequest = `github:
  event_name: pull_request
  ref: refs/pull/42/merge
  event:
    pull_request:
      number: 42
      draft: false
      labels: [{name: bug}, {name: deploy}]
matrix: {os: ubuntu-latest, node: 22}`;

const EXAMPLES: Record<string, Example[] | undefined> = {
  flow: [
    workflow("Review a draft until it is approved", review, reviewScenario),
    {
      name: "Should we page?",
      mode: "condition",
      source: `"urgent" in steps.triage.output.labels and steps.triage.output.score > 0.8`,
      data: ticket,
    },
    {
      name: "Sum the large lines",
      mode: "expr",
      source: `order.lines
  | where(it.qty > order.limit) /* more than a customer usually takes */
  | map(it.qty * it.price)
  | sum`,
      data: order,
    },
    {
      name: "A step's parameters",
      mode: "template",
      source: `title: "#{{ inputs.ticket }}: {{ inputs.subject }}"
labels: "{{ steps.triage.output.labels }}"
owner: "{{ steps.triage.output.owner | default('nobody') }}"
due: "{{ (inputs.opened + 36h) | in_zone('Asia/Tokyo') }}"
auth: "Bearer {{ secrets.pager_token }}"`,
      data: ticket,
    },
    { name: "A prompt", mode: "text", source: prompt, data: ticket },
    { name: "A misspelt key", mode: "condition", source: "steps.triage.output.scroe > 0.8", data: ticket },
    workflow("Triage a ticket", triage, triageScenario),
  ],
  "flow-core": [
    {
      name: "Sum the large lines",
      mode: "expr",
      source: "order.lines | where(it.qty > order.limit) | map(it.qty * it.price) | sum",
      data: order,
    },
    {
      name: "Without the extensions",
      mode: "condition",
      source: String.raw`not ("spam" in steps.triage.output.labels) and inputs.subject | matches("\\btwice\\b")`,
      data: ticket,
    },
    {
      name: "A step's parameters",
      mode: "template",
      source: `title: "#{{ inputs.ticket }}: {{ inputs.subject }}"\nlabels: "{{ steps.triage.output.labels }}"`,
      data: ticket,
    },
    { name: "A prompt", mode: "text", source: prompt, data: ticket },
    workflow("Triage a ticket", triage, triageScenario),
  ],
  lemonade: [
    { name: "The speed-up", mode: "expr", source: "${baseline.ttft_ms} / ${best.ttft_ms}", data: job },
    {
      name: "Is it faster?",
      mode: "condition",
      source: "${baseline.ttft_ms} / ${best.ttft_ms} > 1.05 && ${best.tps} >= 40",
      data: job,
    },
    {
      name: "An op's parameters",
      mode: "template",
      source: "model: ${inputs.model}\nctx_size: ${inputs.ctx}\nlabel: ${best.tps} tps at ${inputs.ctx}",
      data: job,
    },
    { name: "A label", mode: "text", source: "${inputs.model} gives ${best.tps} tokens a second.", data: job },
    workflow("Benchmark a model", benchmark, benchmarkScenario),
  ],
  algal: [
    {
      name: "Price each line",
      mode: "expr",
      source: `["map", ["get", "order", "lines"], "line",
  ["mul", ["get", "line", "qty"], ["get", "line", "price"]]]`,
      data: order,
    },
    {
      name: "An edge's guard",
      mode: "condition",
      source: `["and", ["isNum", ["get", "value"]], ["lte", ["get", "value"], 100]]`,
      data: "value: 180",
    },
    workflow("Route a refund", refund, refundScenario),
  ],
  lwir: [
    { name: "A name to greet", mode: "expr", source: "coalesce(input.nickname, input.name)", data: application },
    {
      name: "A decision's case",
      mode: "condition",
      source: "steps.credit.output.score >= 600 && coalesce(input.vip, false) == false",
      data: application,
    },
    {
      name: "A prompt",
      mode: "text",
      source: "Answer ticket {{ input.ticketId }} from {{ upper(input.name) }}.\nCredit: {{ steps.credit.output }}",
      data: application,
    },
    {
      name: "A step's input",
      mode: "template",
      source: `ticket: "{{ input.ticketId }}"\nnote: "{{ input.name }} scored {{ steps.credit.output.score }}"`,
      data: application,
    },
    workflow("Draft release notes", notes, notesScenario),
  ],
  pyconveyor: [
    {
      name: "The best reading",
      mode: "expr",
      source: "first_non_none(steps.recheck, steps.extract)",
      data: extraction,
    },
    {
      name: "Check it again?",
      mode: "condition",
      source: "steps.extract.confidence < 0.9 and len(ctx.documents) > 0",
      data: extraction,
    },
    {
      name: "A step's inputs",
      mode: "template",
      source: `invoice: "{{ first_non_none(steps.recheck, steps.extract) }}"
note: "Read {{ ctx.documents }} in {{ ctx.language or 'English' }}"`,
      data: extraction,
    },
    { name: "A note", mode: "text", source: "The total is {{ steps.extract.total }}.", data: extraction },
    workflow("Book an invoice", invoices, invoicesScenario),
  ],
  github: [
    {
      name: "Deploy a preview?",
      mode: "condition",
      source: "!github.event.pull_request.draft && contains(github.event.pull_request.labels.*.name, 'deploy')",
      data: pullRequest,
    },
    {
      name: "Choose an environment",
      mode: "expr",
      source: "github.ref == 'refs/heads/main' && 'production' || format('pr-{0}', github.event.pull_request.number)",
      data: pullRequest,
    },
    {
      name: "An action's inputs",
      mode: "template",
      source: "node-version: ${{ matrix.node }}\nkey: npm-${{ matrix.os }}-${{ matrix.node }}",
      data: pullRequest,
    },
    { name: "A job's name", mode: "text", source: "Node ${{ matrix.node }} on ${{ matrix.os }}", data: pullRequest },
    workflow("Why was the release skipped?", release, releaseScenario),
  ],
};

const SUMMARIES: Record<string, string | undefined> = {
  flow: "flowexpr's own language, for any new engine",
  "flow-core": "flow without the extensions of its grammar",
  lemonade: "the language of the Lemonade server's job recipes",
  algal: "a language whose programs are JSON, and whose fuel is fixed by a contract",
  lwir: "the language of Little Workflow's LWIR documents",
  pyconveyor: "the part of Python that pyconveyor's pipelines use",
  github: "the language of GitHub Actions",
};

/** A few words on a dialect, and its page in the manual. */
export function describe(dialect: Dialect): { summary: string; page: string } {
  const page = dialect === "flow-core" ? "flow.html#flow-core" : `${dialect}.html`;
  return { summary: SUMMARIES[dialect] ?? "one of flowexpr's languages", page };
}

export function examplesOf(dialect: Dialect): (State & Example)[] {
  return (EXAMPLES[dialect] ?? []).map((example) => ({ dialect, ...example }));
}

export function isExampleData(dialect: Dialect, text: string): boolean {
  return examplesOf(dialect).some(({ data }) => data === text);
}

/** The first example of a dialect in a mode, or else empty texts. */
export function exampleFor(dialect: Dialect, mode: State["mode"]): State {
  return examplesOf(dialect).find((example) => example.mode === mode) ?? { dialect, mode, source: "", data: "" };
}
