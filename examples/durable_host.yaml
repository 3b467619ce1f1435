# The workflow that durable_host.py runs by default.
flow: 2
inputs: {payees: "list[string]"}
steps:
  - id: quote
    uses: http
    with: {path: /quote}
    output: {type: object, properties: {amount: "int"}, required: [amount]}
  - id: approve
    uses: approval
    with: {question: "Pay {{ steps.quote.output.amount }} each to {{ inputs.payees | join(' and ') }}?"}
    output: "bool"
  - id: pay
    when: steps.approve.output
    for_each: "{{ inputs.payees }}"
    uses: http
    with: {path: "/pay/{{ item }}", body: {amount: "{{ steps.quote.output.amount }}"}}
    retry: {max: 3, delay: "{{ 200ms * attempt.number }}"}
outputs:
  receipts: "{{ steps.pay.output | default([]) }}"
