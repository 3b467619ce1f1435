workflow: deploy.yaml
inputs: {version: 2.4.0}
results:
  test: {output: {}}
  build: {output: "shop:2.4.0"}
  apply: {output: {}}
  probe: {output: {}}
expect:
  status: completed
  steps:
    roll_back: {status: skipped}
  output: {image: "shop:2.4.0"}
