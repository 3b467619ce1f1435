workflow: ../workflows/test.yml
roots:
  github: {event_name: pull_request}
expect:
  steps:
    test.suite: {status: completed}
