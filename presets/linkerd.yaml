# Linkerd: the CA that signs every proxy's identity.

engines:
  - name: linkerd
    owner: linkerd
    tier: interior
    secrets:
      # Despite its name, `linkerd-trust-anchor` holds the root's key, for cert-manager to sign with.
      - role: ca
        match:
          names: &cas [linkerd-identity-issuer, linkerd-trust-anchor]
          annotations: {cert-manager.io/certificate-name: "*"}
        writers: ["system:serviceaccount:*:*cert-manager*"]
      # Without cert-manager, whoever installs Linkerd writes them.
      - {role: ca, match: {names: *cas}}
      # Linkerd's guide to rotation has a person overwrite this with a copy of the current root.
      - {role: ca, match: {names: [linkerd-previous-anchor]}, writers: ["*"]}

custody:
  - name: Linkerd's CA
    namespaces: [linkerd]
    # `linkerd install` keeps its values, the issuer's key among them, in `linkerd-config-overrides`.
    names: [linkerd-identity-issuer, linkerd-trust-anchor, linkerd-config-overrides]
    publicFields: [crt.pem, "*.crt"]
    readers:
      - ServiceAccount/linkerd/linkerd-identity
      # It has no use for the key, but the chart lets it read every Secret here.
      - ServiceAccount/linkerd/linkerd-destination
      # Linkerd's guide to rotation with cert-manager grants this account the same.
      - ServiceAccount/linkerd/cert-manager
  # That guide keeps the root where a ClusterIssuer and trust-manager can read it.
  - name: Linkerd's root
    namespaces: [cert-manager]
    names: [linkerd-trust-anchor, linkerd-previous-anchor]
    readers: ["ServiceAccount/cert-manager/*cert-manager*", "ServiceAccount/cert-manager/*trust-manager"]
