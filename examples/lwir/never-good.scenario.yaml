workflow: release-notes.json
inputs: {version: "2.1", changes: []}
results:
  draft: {output: Nothing changed.}
  review: {output: {score: 2}}
expect:
  status: failed
  error: {code: max_visits_exceeded}
