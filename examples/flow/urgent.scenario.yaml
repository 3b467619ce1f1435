workflow: triage.yaml
inputs: {ticket: 4821, subject: Charged twice, waited: 95m}
results:
  rate: {output: {score: 0.92, on_call: [billing]}}
  page: {output: {}}
expect:
  status: completed
  steps:
    page: {params: [{to: billing, text: Ticket 4821 has waited 1h35m}]}
    reply: {status: skipped}
  output: {paged: 1}
