# cert-manager's own keys: its webhook's CA, and ACME accounts. A CA Issuer's Secret may have any
# name, so it needs a `custody` item of your own.

engines:
  - name: cert-manager
    owner: cert-manager
    tier: interior
    secrets:
      - role: ca
        match:
          names: &webhook-ca ["*cert-manager*-webhook-ca"]
          annotations: {cert-manager.io/allow-direct-injection: "true"}
        writers: ["system:serviceaccount:*:*cert-manager*-webhook"]
      # An ACME account's key. People restore these by hand, so anyone may write one.
      - role: credentials
        match: {labels: {app.kubernetes.io/managed-by: cert-manager}, types: [Opaque], dataKeys: [tls.key]}

custody:
  - name: cert-manager's webhook CA
    namespaces: [cert-manager]
    names: *webhook-ca
    # The webhook signs with it. The controller and the CA injector may read every Secret, and
    # trust-manager every one here.
    readers: ["ServiceAccount/cert-manager/*cert-manager*", "ServiceAccount/cert-manager/*trust-manager"]

renewers:
  - {name: cert-manager-webhook, match: {names: *webhook-ca}}
