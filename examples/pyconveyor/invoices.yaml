# Reads an invoice, has a doubtful reading checked by a stronger model, and books the result.
models:
  fast: {provider: openai_compat, model: small}
  strong: {provider: openai_compat, model: large}

steps:
  - name: extract
    type: llm
    model: fast
    prompt: prompts/extract.j2
    schema: {total: int, confidence: float}
    vars:
      text: "{{ ctx.text }}"

  - name: recheck
    type: llm
    model: strong
    condition: steps.extract.confidence < 0.9
    on_error: continue
    prompt: prompts/recheck.j2
    schema: {total: int}
    vars:
      text: "{{ ctx.text }}"
      total: "{{ steps.extract.total }}"

  - name: book
    type: io
    fn: ledger:book
    inputs:
      invoice: "{{ steps.recheck or steps.extract }}"
      token: "{{ env.LEDGER_TOKEN }}"
