workflow: invoices.yaml
inputs: {text: "Total due: 1?0.00 EUR"}
roots: {env: {LEDGER_TOKEN: not-a-real-token}}
results:
  extract: {output: {total: 100, confidence: 0.4}}
  recheck: {output: {total: 180}}
  book: {output: {entry: 8}}
expect:
  status: completed
  steps:
    book: {params: {invoice: {total: 180}}}
