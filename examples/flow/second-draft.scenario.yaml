workflow: review.yaml
inputs: {question: Can I get a refund?}
results:
  draft: [{output: "No."}, {output: "Yes, within 30 days."}]
  review:
    - error: rate limited
    - output: {approved: false, notes: Check the policy.}
    - output: {approved: true, notes: ""}
  send: {output: {}}
expect:
  status: completed
  steps:
    write#1/review@2: {delay: 4s}
    send: {params: {with: {body: "Yes, within 30 days."}}}
  output: {answered: true}
