workflow: release-notes.json
inputs: {version: "2.1", changes: [Faster search, Dark mode]}
results:
  draft: [{output: Things changed.}, {output: Search is faster and there is a dark mode.}]
  review: [{output: {score: 3}}, {output: {score: 9}}]
  publish: {output: posted}
expect:
  status: completed
  steps:
    judge: [{next: draft}, {next: publish}]
    publish: {status: completed}
  output: posted
