# Values for release 0.1.0. `chart` holds what that release's chart made of them. Never change either.
timeoutSeconds: 30
settings:
  presets: []
  exposed: [{labels: {example.org/shared: "true"}}]
  custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca]}]
