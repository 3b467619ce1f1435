workflow: release.yml
roots:
  github: {event_name: pull_request}
changed: [src/lib.rs]
results:
  plan.diff: {output: {}}
expect:
  status: completed
  steps:
    build: {status: completed}
    release: {status: skipped}
