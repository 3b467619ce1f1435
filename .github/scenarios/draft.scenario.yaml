workflow: ../workflows/test.yml
roots:
  github: {event_name: pull_request, event: {pull_request: {draft: true, labels: [{name: docs}]}}}
expect:
  steps:
    test: {status: skipped}
