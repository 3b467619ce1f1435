workflow: benchmark.json
inputs: {model: Qwen3-32B-GGUF, min_tps: 20}
results:
  load: {error: out of memory}
  load_small: {output: {}}
  measure: {output: {timings: {predicted_per_second: 7.5}}}
  diagnose: {output: {}}
  unload: {output: {}}
expect:
  status: completed
  steps:
    load: {status: failed, next: load_small}
    load_small: {params: {model: Qwen3-32B-GGUF, ctx_size: 4096}}
    diagnose: {status: completed}
