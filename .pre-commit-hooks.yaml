# The hook looks at all that Git tracks, since a finding can need several files.
- id: pki-contract
  name: pki-contract
  description: Finds private keys in files, and manifests that break the PKI contract. Needs pki-contract on PATH.
  entry: pki-contract check --repository --tracked .
  # pre-commit shows nothing of a hook that passes, and a file that cannot be searched is only a warning.
  args: [--fail-on, warn]
  language: system
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
