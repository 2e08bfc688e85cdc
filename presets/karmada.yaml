# Karmada: the client credentials of an external etcd. The operator mounts the Secret unread, so a
# fault in it shows only when the API server fails to start.

kinds: [Karmada]

engines:
  - name: karmada
    owner: karmada
    tier: interior
    secrets:
      # With local etcd the operator keeps that etcd's whole PKI under the same name.
      - role: credentials
        match: {names: ["*karmada*-etcd-cert"], dataKeys: [etcd-ca.crt]}
      # The names of the operator, the chart and the design proposal. The operator accepts only the first.
      - role: leaf
        match: {names: ["*karmada*-etcd-cert", "*-external-etcd-cert", "*-etcd-credentials"]}
        referencedBy: Karmada
        requires: [ca.crt, tls.crt, tls.key]
        usages: [client auth]
        verifyChain: false # ca.crt verifies etcd, and need not have signed the client
