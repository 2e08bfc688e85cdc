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
      # Kamaji's Cluster API provider copies the CA, with its labels, to where Cluster API looks for it.
      - role: ca
        match: {names: ["*-ca"], labels: {kamaji.clastix.io/component: capi}}
        writers: ["system:serviceaccount:*:capi-kamaji-controller-manager"]
      - {role: ca, match: {names: ["*-ca", "*-front-proxy-ca-certificate"]}}
      - {role: credentials, match: {names: ["*-sa-certificate"]}}

  # The etcd that holds every tenant's data. cert-manager issues its CA, or else a Job of the chart.
  - name: kamaji-etcd
    owner: kamaji
    tier: interior
    secrets:
      - {role: ca, match: {names: ["*kamaji-etcd-ca"]}}
      - {role: ca, match: {names: ["*-ca"], labels: {kamaji-etcd.clastix.io/etcd: "*"}}}
      - {role: ca, match: {names: ["*kamaji-etcd-certs"], dataKeys: [ca.key]}}
