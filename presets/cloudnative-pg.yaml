# CloudNativePG: the CA of each database, and of the operator's webhook.

engines:
  - name: cloudnative-pg
    owner: cloudnative-pg
    tier: interior
    mintedBy: operator
    # The operator's ServiceAccount in the manifests, and in the Helm chart.
    writers: ["system:serviceaccount:*:cnpg-manager", "system:serviceaccount:*:*cloudnative-pg*"]
    secrets:
      # The operator sets the label from version 1.28, and only on a CA that it generates.
      - {role: ca, match: {names: ["*-ca"], labels: {app.kubernetes.io/managed-by: cloudnative-pg}}}
      - {role: ca, match: {names: [cnpg-ca-secret]}}

# A database's CA belongs to its team, and its instances may read it, so it is not guarded.
custody:
  - name: CloudNativePG's webhook CA
    namespaces: [cnpg-system]
    names: [cnpg-ca-secret]
    readers: [ServiceAccount/cnpg-system/cnpg-manager, "ServiceAccount/cnpg-system/*cloudnative-pg*"]

renewers:
  - {name: cloudnative-pg, match: {names: [cnpg-ca-secret, cnpg-webhook-cert]}}
