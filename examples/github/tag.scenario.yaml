workflow: release.yml
roots:
  github: {event_name: push, ref: refs/tags/v1.4.0}
  secrets: {CRATES_TOKEN: cio-0123456789}
results:
  plan.diff: {output: {docs: "false"}}
expect:
  status: completed
  steps:
    docs: {status: skipped}
    release.publish: {params: {env: {VERSION: v1.4.0}}}
