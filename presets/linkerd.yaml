# Linkerd: the CA that signs every proxy's identity.

engines:
  - name: linkerd
    owner: linkerd
    tier: interior
    secrets:
      # The installer or cert-manager writes the issuer, and cert-manager gives it no Linkerd label.
      # Despite its name, `linkerd-trust-anchor` holds the root's key, for cert-manager to sign with.
      - {role: ca, match: {names: [linkerd-identity-issuer, linkerd-trust-anchor]}}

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
