workflow: triage.yaml
inputs: {ticket: 4823, subject: Cannot log in, waited: 5h}
results:
  rate: {output: {score: 0.5, on_call: [accounts, platform]}}
  page: [{output: {}}, {error: timed out}]
expect:
  status: failed
  error: {step: page, message: timed out}
  steps:
    reply: {status: pending}
