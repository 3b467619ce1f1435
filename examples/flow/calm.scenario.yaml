workflow: triage.yaml
inputs: {ticket: 4822, subject: A typo on the pricing page, waited: 10m}
results:
  rate: {output: {score: 0.62, on_call: [web]}}
  reply: {output: {}}
expect:
  status: completed
  steps:
    page: {status: skipped}
    reply: {status: completed}
  output: {paged: 0}
