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
      - {role: ca, match: {names: ["*-cluster-ca"]}, generationAnnotation: &generation strimzi.io/ca-key-generation}
      - role: ca
        match: {names: ["*-clients-ca"], material: [ca-key, private-key]}
        generationAnnotation: *generation

  # Where users bring their own certificates, the clients CA signs nothing, and its key may be a placeholder.
  - name: strimzi, with no key for clients
    warnOnly: true
    owner: strimzi
    tier: interior
    match: {labels: {strimzi.io/kind: Kafka}}
    secrets:
      - {role: ca, match: {names: ["*-clients-ca"]}}
