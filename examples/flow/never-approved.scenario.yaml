workflow: review.yaml
inputs: {question: Can I get a refund?}
results:
  draft: {output: "No."}
  review: {output: {approved: false, notes: Check the policy.}}
  escalate: {output: {}}
expect:
  status: completed
  steps:
    write: {status: failed}
    escalate: {params: {with: {why: "`until` is still false after 3 rounds"}}}
  output: {answered: false}
