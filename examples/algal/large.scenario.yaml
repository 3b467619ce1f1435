workflow: refund.algal.json
cell: amount
inputs: {price: 180, days: 3}
expect:
  output: 180
  steps:
    pay.value: {status: skipped}
    approve.value: {status: completed}
