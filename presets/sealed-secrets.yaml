# sealed-secrets: the keys that decrypt every SealedSecret.

engines:
  # No `writers`: people restore these keys from a backup, or bring their own.
  - name: sealed-secrets
    owner: sealed-secrets
    tier: interior
    secrets:
      # The controller finds its keys by this label alone. The certificate only carries the public
      # key and never signs, so it has no role as a CA or a leaf.
      - {role: credentials, match: {labels: {sealedsecrets.bitnami.com/sealed-secrets-key: "*"}}}

custody:
  - name: the sealed-secrets key
    namespaces: [kube-system, sealed-secrets]
    names: [sealed-secrets-key*]
    # The ServiceAccounts of kube-system are always trusted.
    readers: ["ServiceAccount/sealed-secrets/*sealed-secrets*"]
