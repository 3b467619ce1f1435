workflow: invoices.yaml
inputs: {text: "Total due: 120.00 EUR"}
roots: {env: {LEDGER_TOKEN: not-a-real-token}}
results:
  extract: {output: {total: 120, confidence: 0.98}}
  book: {output: {entry: 7}}
expect:
  status: completed
  steps:
    recheck: {status: skipped}
    book: {params: {invoice: {total: 120}}}
