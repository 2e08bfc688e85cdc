# Strimzi: the two CAs of each Kafka cluster. Each keeps its key and its certificate in separate Secrets.

engines:
  # No `writers`: to bring your own CA, you write these Secrets and give them the same labels.
  - name: strimzi
    owner: strimzi
    tier: interior
    match: {labels: {strimzi.io/kind: Kafka}}
    secrets:
      - role: trust-anchor
        match: {names: ["*-cluster-ca-cert", "*-clients-ca-cert"]}
        # While a key is replaced, the old certificate stays as ca-DATE.crt.
        extraKeys: [ca.p12, ca.password, "*.crt"]
      - {role: ca, match: {names: ["*-cluster-ca", "*-clients-ca"]}}
