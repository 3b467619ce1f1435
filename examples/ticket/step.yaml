# A step that pages someone about an urgent ticket that has waited too long.
when: "{{ steps.triage.output.score > 0.8 and inputs.now - inputs.ticket.opened_at > 4h }}"
with:
  team: "{{ steps.triage.output.team | default('support') }}"
  title: "#{{ inputs.ticket.id }}: {{ inputs.ticket.subject }}"
  waited: "{{ inputs.now - inputs.ticket.opened_at }}"
  refund: "{{ steps.charges.output | where(it.duplicate) | map(it.amount) | sum }}"
  labels: "{{ steps.triage.output.labels }}"
