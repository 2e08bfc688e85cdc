# Kyverno, Gatekeeper and Kubewarden: the CAs by which the API server knows their admission webhooks.

engines:
  # No `writers`: the controller, Helm or cert-manager may write these. No label is common to all three.
  - name: webhooks
    owner: webhooks
    tier: interior
    secrets:
      - {role: ca, match: {names: ["*.kyverno-tls-ca", gatekeeper-webhook-server-cert, kubewarden-ca]}}
      # Gatekeeper keeps its CA beside its leaf. With cert-manager, the Secret holds the leaf alone.
      - {role: leaf, match: {names: [gatekeeper-webhook-server-cert]}}

# Gatekeeper's install lets it read every object in the cluster, so it is a reader of all three.
custody:
  - name: Kyverno's CA
    namespaces: [kyverno]
    names: ["*.kyverno-tls-ca"]
    # The chart lets all four controllers read every Secret here.
    readers: ["ServiceAccount/kyverno/kyverno-*-controller", &gatekeeper ServiceAccount/gatekeeper-system/gatekeeper-admin]
  - name: Gatekeeper's CA
    namespaces: [gatekeeper-system]
    names: [gatekeeper-webhook-server-cert]
    # The chart's hook Jobs mount the whole Secret to probe the webhook.
    readers: [*gatekeeper, "ServiceAccount/gatekeeper-system/gatekeeper-update-namespace-label*"]
  # The policy servers and the audit scanner mount only ca.crt. Rancher installs to the second namespace.
  - name: Kubewarden's CA
    namespaces: [kubewarden, cattle-kubewarden-system]
    names: [kubewarden-ca]
    readers:
      - "ServiceAccount/kubewarden/*kubewarden-controller*"
      - "ServiceAccount/cattle-kubewarden-system/*kubewarden-controller*"
      # The chart's name from version 1.37.
      - "ServiceAccount/kubewarden/*admission-controller"
      - "ServiceAccount/cattle-kubewarden-system/*admission-controller"
      - *gatekeeper

# Controllers that renew their own webhook's certificates, whether or not they have an entry above.
renewers:
  - {name: kyverno, match: {labels: {cert.kyverno.io/managed-by: kyverno}}}
  - {name: gatekeeper, match: {names: [gatekeeper-webhook-server-cert], dataKeys: [ca.key]}}
  - {name: kubewarden, match: {names: [kubewarden-ca, kubewarden-webhook-server-cert]}}
  - {name: external-secrets, match: {labels: {external-secrets.io/component: webhook}, dataKeys: [ca.key]}}
  - {name: keda, match: {names: [kedaorg-certs], dataKeys: [ca.key]}}
  - {name: knative, match: {dataKeys: [server-key.pem, server-cert.pem, ca-cert.pem]}}
  - {name: openshift, match: {annotations: {auth.openshift.io/certificate-not-after: "*"}}}
  - {name: openshift-service-ca, match: {annotations: {service.beta.openshift.io/originating-service-name: "*"}}}
