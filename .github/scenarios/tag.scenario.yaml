workflow: ../workflows/release.yml
roots:
  github: {event_name: push, ref: refs/tags/v0.2.0-rc.1}
expect:
  status: completed
  steps:
    test.test.suite: {status: completed}
    build.dist: {params: {env: {TARGET: all}}}
    publish.create: {params: {env: {IS_PRERELEASE: "true"}}}
