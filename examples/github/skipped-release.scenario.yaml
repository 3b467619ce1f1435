# The tests fail on Windows, so the tag releases nothing.
workflow: release.yml
roots:
  github: {event_name: push, ref: refs/tags/v1.4.0}
results:
  plan.diff: {output: {docs: "true"}}
  test[1].unit: {error: exit 101}
expect:
  status: failed
  steps:
    test[1].Keep the logs: {params: {with: {name: logs-Windows}}}
    test[2]: {status: cancelled}
    docs: {status: completed}
    release: {status: skipped}
