- id: flowexpr-check
  name: flowexpr check
  description: Find the mistakes in workflow files. Needs the flowexpr command on PATH.
  entry: flowexpr check --only-workflows
  language: system
  files: (?i)\.(json|ya?ml)$
  # The command already uses every core.
  require_serial: true
