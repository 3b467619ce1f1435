- id: flowexpr-check
  name: flowexpr check
  description: Find the mistakes in workflow files. Needs the flowexpr command on PATH.
  entry: flowexpr check --only-workflows
  language: system
  # A changed profile stands for all the files that it governs.
  files: (?i:\.(json|ya?ml))$|(^|/)flowexpr\.toml$
  # The command already uses every core.
  require_serial: true
