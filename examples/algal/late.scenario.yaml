workflow: refund.algal.json
cell: amount
inputs: {price: 180, days: 45}
expect:
  output: 90
  steps:
    pay.value: {status: completed}
    approve.value: {status: skipped}
