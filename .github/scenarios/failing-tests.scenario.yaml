workflow: ../workflows/release.yml
roots:
  github: {event_name: push, ref: refs/tags/v0.2.0}
results:
  test.test.suite: {error: exit 1}
expect:
  status: failed
  steps:
    build: {status: skipped}
    publish: {status: skipped}
