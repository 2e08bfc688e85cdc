# Cilium: the CA of Hubble and Cluster Mesh.

engines:
  - name: cilium
    owner: cilium
    tier: interior
    secrets:
      # Helm, a certgen Job or a person writes it, and no label is common to all three.
      - {role: ca, match: {names: [cilium-ca]}}

custody:
  - name: Cilium's CA
    namespaces: [kube-system, cilium]
    names: [cilium-ca]
    # The ServiceAccounts of kube-system are always trusted. The certgen Jobs sign with the key, and
    # some features let the agent and the operator read every Secret.
    readers: ["ServiceAccount/cilium/*-generate-certs", "ServiceAccount/cilium/cilium*"]
