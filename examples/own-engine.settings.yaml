presets: []
engines:
  - name: vault
    owner: vault-operator
    tier: interior
    mintedBy: operator
    writers: ["system:serviceaccount:vault:*"]
    match: {namespaces: [team-*]}
    secrets:
      - {role: trust-anchor, match: {names: [vault-*-trust]}}
      - {role: ca, match: {names: [vault-*-ca]}}
      - role: leaf
        match: {names: [vault-*-tls]}
        signedBy: vault-*-ca
        requires: [tls.crt, tls.key]
        usages: [server auth]
        maxDuration: 2160h
        renewBefore: 720h
