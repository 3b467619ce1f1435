# Even on a tag, a run that is started by hand publishes nothing.
workflow: ../workflows/release.yml
roots:
  github: {event_name: workflow_dispatch, ref: refs/tags/v0.2.0}
inputs: {target: aarch64-apple-darwin}
expect:
  status: completed
  steps:
    build.dist: {params: {env: {TARGET: aarch64-apple-darwin}}}
    publish: {status: skipped}
