workflow: deploy.yaml
inputs: {version: 2.4.1}
results:
  test: {output: {}}
  build: {output: "shop:2.4.1"}
  apply: {output: {}}
  probe: {error: 503 Service Unavailable}
  roll_back: {output: {}}
expect:
  status: failed
  steps:
    rollout[0]/probe@3: {status: failed, delay: 30s}
    roll_back: {status: completed}
  error: {step: recover/stop, message: "The rollout of 2.4.1 was rolled back: 503 Service Unavailable"}
