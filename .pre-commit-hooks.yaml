# The hook looks at the whole repository, since a finding can need several files.
- id: pki-contract
  name: pki-contract
  description: Finds private keys in files, and manifests that break the PKI contract. Needs pki-contract on PATH.
  entry: pki-contract check --repository .
  # `committed-key` only warns by default, and pre-commit shows nothing of a hook that passes.
  args: [--fail-on, warn]
  language: system
  pass_filenames: false
