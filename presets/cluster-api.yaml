# Cluster API: the CAs and the token-signing key of each workload cluster.

engines:
  # No `writers`: any provider, `clusterctl move` or a person may write these.
  - name: cluster-api
    owner: cluster-api
    tier: interior
    # A CA that you supply has the label but not Cluster API's type. A machine's bootstrap data has
    # both, and may have any name, but has no tls.crt.
    match: {labels: {cluster.x-k8s.io/cluster-name: "*"}, dataKeys: [tls.crt]}
    secrets:
      # `*-cca` is the CA with which RKE2 signs its clients.
      - {role: ca, match: {names: ["*-ca", "*-cca", "*-etcd", "*-proxy"]}}
      # Its tls.crt is a bare public key.
      - {role: credentials, match: {names: ["*-sa"]}}
