# Kamaji: the CAs and the token-signing key of each tenant control plane.

engines:
  # Kamaji labels only what it generates, so a CA that you supply is not matched.
  - name: kamaji
    owner: kamaji
    tier: interior
    mintedBy: operator
    writers: ["system:serviceaccount:*:kamaji*"]
    match: {labels: {kamaji.clastix.io/project: kamaji}}
    secrets:
      - {role: ca, match: {names: ["*-ca", "*-front-proxy-ca-certificate"]}}
      - {role: credentials, match: {names: ["*-sa-certificate"]}}
