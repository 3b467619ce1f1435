# Tests and builds side by side, then deploys one region at a time. If a region fails, all are rolled back.
flow: 2
inputs:
  version: "string"
  regions: "list[string]"
defaults:
  regions: [eu, us]
steps:
  - {id: test, run: make test}
  - id: build
    needs: []
    run: make image VERSION={{ inputs.version | shell_quote }}
    output: "string"
  - id: rollout
    for_each: "{{ inputs.regions }}"
    as: region
    concurrency: 1
    on_error: continue
    steps:
      - id: apply
        uses: cluster.apply
        with: {region: "{{ region }}", image: "{{ steps.build.output }}"}
      - id: probe
        uses: http.get
        with: {url: "https://{{ region }}.example.com/health"}
        retry: {max: 3, delay: 30s}
  - id: recover
    when: steps.rollout.status == "failed"
    steps:
      - id: roll_back
        for_each: "{{ inputs.regions }}"
        uses: cluster.roll_back
        with: {region: "{{ item }}"}
      - id: stop
        fail: "The rollout of {{ inputs.version }} was rolled back: {{ steps.rollout.error }}"
outputs:
  image: "{{ steps.build.output }}"
