# An agent answers a customer. A second model reviews each draft, and after three rejections a person takes over.
flow: 2
inputs:
  question: "string"
steps:
  - id: write
    repeat: {until: steps.review.output.approved, max: 3}
    on_error: continue
    steps:
      - id: draft
        uses: llm
        with:
          prompt: "Answer this: {{ inputs.question }}"
          notes: "{{ loop.previous.notes | default(null) }}"
        output: "string"
      - id: review
        uses: llm
        with: {prompt: "Judge this answer: {{ steps.draft.output }}"}
        # An answer that does not fit this type is asked for again.
        output:
          type: object
          properties: {approved: "bool", notes: "string"}
          required: [approved, notes]
        retry: {max: 3, delay: "{{ 2s * attempt.number }}"}
    value: {text: "{{ steps.draft.output }}", notes: "{{ steps.review.output.notes }}"}
  - id: send
    when: steps.write.status == "completed"
    uses: mail
    with: {body: "{{ steps.write.output.text }}"}
  - id: escalate
    needs: [write]
    when: steps.write.status == "failed"
    uses: page
    with: {why: "{{ steps.write.error }}"}
outputs:
  answered: "{{ steps.send.status == 'completed' }}"
