# The run whose journal is orders.jsonl. It needs the root `secrets`.
flow: 2
inputs: {payees: "list[string]"}
steps:
  - {id: quote, uses: get}
  - id: pay
    for_each: "{{ inputs.payees }}"
    with:
      url: "/pay/{{ item }}?key={{ secrets.key }}"
      auth: "{{ [item, secrets.key] | join(':') | base64_encode }}"
      quote: "{{ steps.quote.output }}"
    output: "string"
    retry: {max: 2, delay: "{{ 2s }}"}
outputs: {receipts: "{{ steps.pay.output }}"}
