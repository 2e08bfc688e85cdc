# Cilium: the CA of Hubble and Cluster Mesh.

engines:
  - name: cilium
    owner: cilium
    tier: interior
    secrets:
      # Helm, a certgen Job or a person writes it, and no label is common to all three.
      - {role: ca, match: {names: [cilium-ca]}}
      # Cluster Mesh's clients. Helm makes them fit for a server too, but gives them no DNS name.
      - role: credentials
        match:
          names:
            - clustermesh-apiserver-admin-cert
            - clustermesh-apiserver-client-cert
            - clustermesh-apiserver-local-cert
            - clustermesh-apiserver-remote-cert

# The operator copies the Secrets that Ingresses and Gateways serve to where Envoy can read them. A
# self-signed server certificate often claims to be a CA's, and must not be denied as a copy of one.
copies:
  - match: {labels: {secretsync.cilium.io/owning-secret-name: "*"}, material: [private-key]}

custody:
  - name: Cilium's CA
    namespaces: [kube-system, cilium]
    names: [cilium-ca]
    # The ServiceAccounts of kube-system are always trusted. The certgen Jobs sign with the key, and
    # some features let the agent and the operator read every Secret.
    readers: ["ServiceAccount/cilium/*-generate-certs", "ServiceAccount/cilium/cilium*"]
