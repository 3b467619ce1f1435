# Rates a support ticket, pages the people on call if it is urgent, and answers the customer otherwise.
flow: 1
inputs:
  ticket: "int"
  subject: "string"
  waited: "duration"
steps:
  - id: rate
    prompt: "How urgent is this ticket? {{ inputs.subject }}"
    output:
      type: object
      properties: {score: "float", on_call: "list[string]"}
      required: [score, on_call]
      additionalProperties: false
  - id: page
    when: steps.rate.output.score > 0.8 or inputs.waited > 4h
    for_each: "{{ steps.rate.output.on_call }}"
    to: "{{ item }}"
    text: "Ticket {{ inputs.ticket }} has waited {{ inputs.waited }}"
  - id: reply
    when: steps.page.status == 'skipped'
    text: "We have your ticket {{ inputs.ticket }}, and will answer today."
outputs:
  paged: "{{ steps.page.output | default([]) | length }}"
