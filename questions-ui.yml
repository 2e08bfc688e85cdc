questions:
  - variable: presets
    label: Presets
    description: "Platforms: cozystack, educates, flux, hypershift, karmada, replicators. Add-ons: cert-manager, cilium, cloudnative-pg, cluster-api, eck, istio, kamaji, linkerd, sealed-secrets, strimzi, webhooks."
    type: array[
    default: [cozystack]
    group: Settings
  - variable: phase
    label: Phase
    description: Deploy a mutating policy with mutate, and a validating one with validate.
    type: enum
    options: [all, mutate, validate]
    default: all
    group: Settings
  - variable: warnOnly
    label: Only warn
    description: A rule that is not named under rules at most warns. For roll-out and restores.
    type: boolean
    default: false
    group: Settings
  - variable: lookups
    label: Read the cluster
    description: Left unset, only roles are read. Needs contextAwareResources, and RBAC for the policy server.
    type: boolean
    group: Settings
  - variable: trusted
    label: Who may reach any guarded key
    description: Globs such as Group/platform-admins, User/NAME or ServiceAccount/NAMESPACE/NAME.
    type: array[
    default: []
    group: Settings
  - variable: trustedRequesters
    label: Whose CertificateRequests are not judged
    description: Globs for user names, such as system:serviceaccount:istio-system:cert-manager-istio-csr. cert-manager itself is always included.
    type: array[
    default: []
    group: Settings
  - variable: alerts.enableNamespaceWildcard
    label: Alerts may watch all namespaces
    type: boolean
    default: false
    group: Flux
  - variable: alerts.noCrossNamespaceRefs
    label: Alerts may watch only their own namespace
    type: boolean
    default: false
    group: Flux
