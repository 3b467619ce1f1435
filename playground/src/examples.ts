// What each dialect opens with. The workflows are those of the repository's `examples/`.

import type { Dialect } from "flowexpr";

import refundScenario from "../../examples/algal/late.scenario.yaml";
import refund from "../../examples/algal/refund.algal.json";
import review from "../../examples/flow/review.yaml";
import reviewScenario from "../../examples/flow/second-draft.scenario.yaml";
import triage from "../../examples/flow/triage.yaml";
import triageScenario from "../../examples/flow/urgent.scenario.yaml";
import benchmark from "../../examples/lemonade/benchmark.json";
import benchmarkScenario from "../../examples/lemonade/fast.scenario.yaml";
import notes from "../../examples/lwir/release-notes.json";
import notesScenario from "../../examples/lwir/second-draft.scenario.yaml";
import invoices from "../../examples/pyconveyor/invoices.yaml";
import invoicesScenario from "../../examples/pyconveyor/smudged.scenario.yaml";
import type { State } from "./state.js";

export interface Example extends Omit<State, "dialect"> {
  name: string;
}

function workflow(name: string, source: string, scenario: string): Example {
  // The file that a scenario names means nothing here.
  return { name, mode: "workflow", source: source.trimEnd(), data: scenario.replace(/^workflow:.*\n/, "").trimEnd() };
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

export const EXAMPLES: Record<Dialect, Example[]> = {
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
      source: `not ("spam" in steps.triage.output.labels) and inputs.subject | matches("\\btwice\\b")`,
      data: ticket,
    },
    workflow("Triage a ticket", triage, triageScenario),
  ],
  lemonade: [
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
    workflow("Draft release notes", notes, notesScenario),
  ],
  pyconveyor: [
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
    workflow("Book an invoice", invoices, invoicesScenario),
  ],
};
