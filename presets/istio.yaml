# Istio: the CA that signs every workload's identity.

engines:
  - name: istio
    owner: istio
    tier: interior
    secrets:
      - role: ca
        match: {names: [istio-ca-secret]}
        writers: ["system:serviceaccount:*:istiod*"]
      # A CA that you supply, by hand or through cert-manager. Java's trust store is also called
      # `cacerts`, so the name counts only in Istio's namespace or with Istio's field.
      - {role: ca, match: {names: [cacerts], namespaces: [istio-system]}}
      - {role: ca, match: {names: [cacerts], dataKeys: [ca-key.pem]}}

custody:
  - name: Istio's CA
    namespaces: [istio-system]
    names: [istio-ca-secret, cacerts]
    publicFields: [ca-cert.pem, root-cert.pem, cert-chain.pem, ca-crl.pem, "*.crt"]
    readers:
      - ServiceAccount/istio-system/istiod*
      # These have no use for the key, but the default install lets them read every Secret here.
      - ServiceAccount/istio-system/istio-reader-service-account
      - ServiceAccount/istio-system/istio-ingressgateway-service-account
      - ServiceAccount/istio-system/istio-egressgateway-service-account
      # The same under the `gateway` chart, whose account is named after the release.
      - ServiceAccount/istio-system/istio-*gateway
      - ServiceAccount/istio-system/istio-ingress
      - ServiceAccount/istio-system/istio-egress

renewers:
  - {name: istio, match: {names: [istio-ca-secret]}}
