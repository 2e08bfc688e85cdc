# Educates: its secrets manager copies Secrets between namespaces under copiers, exporters and importers.

kinds: [SecretCopier]

copies:
  # It does adopt an unmarked Secret, but never moves a copy to another source.
  - match: {annotations: {secrets.educates.dev/secret-name: "*"}}
    source: secrets.educates.dev/secret-name
    firstSourceWins: true
  - match: {annotations: {secrets.educates.dev/copier-rule: "*"}}
    source: secrets.educates.dev/copier-rule
