workflow: benchmark.json
results:
  load: {output: {}}
  measure: {output: {timings: {predicted_per_second: 52.4}}}
  unload: {output: {}}
expect:
  status: completed
  steps:
    load_small: {status: skipped}
    measure: {next: unload}
    diagnose: {status: skipped}
