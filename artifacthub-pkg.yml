# Generated from policy-metadata.yml and questions-ui.yml by `make generated`, but for createdAt.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: cozystack.io/v1alpha1
      kind: ApplicationDefinition
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
    - apiVersion: secrets.educates.dev/v1beta1
      kind: SecretCopier
    - apiVersion: secrets.educates.dev/v1beta1
      kind: SecretExporter
    - apiVersion: secrets.educates.dev/v1beta1
      kind: SecretImporter
    - apiVersion: v1
      kind: ConfigMap
    - apiVersion: v1
      kind: Namespace
    - apiVersion: v1
      kind: Secret
  kubewarden/mutation: 'true'
  kubewarden/questions-ui: |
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
  kubewarden/resources: Secret, Certificate, CertificateRequest, Role, ConfigMap, Pod, RoleBinding, ClusterRoleBinding
  kubewarden/rules: |
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - secrets
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - configmaps
    - apiGroups:
      - cert-manager.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - certificates
    - apiGroups:
      - cert-manager.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - certificaterequests
    - apiGroups:
      - rbac.authorization.k8s.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - roles
    - apiGroups:
      - cozystack.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - applicationdefinitions
    - apiGroups:
      - internal.cozystack.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - tenantprojections
    - apiGroups:
      - notification.toolkit.fluxcd.io
      apiVersions:
      - v1beta3
      operations:
      - CREATE
      - UPDATE
      resources:
      - alerts
    - apiGroups:
      - operator.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - karmadas
    - apiGroups:
      - secrets.educates.dev
      apiVersions:
      - v1beta1
      operations:
      - CREATE
      - UPDATE
      resources:
      - secretcopiers
containersImages:
- image: registry.example/pki-contract:v0.2.0
  name: policy
createdAt: 2026-12-25T07:49:04.161410065Z
description: Keeps private keys away from tenants and enforces who owns each PKI
displayName: PKI contract
homeURL: https://source.example/pki-contract
install: |
  Install with the Helm chart. It sets up the policies that this module needs, keeps `kube-system` out of
  their reach, and with these values only warns:
  ```console
  git clone https://source.example/pki-contract pki-contract
  helm upgrade --install pki-contract pki-contract/deploy/chart \
    --set module=registry://registry.example/pki-contract:v0.2.0 \
    --set settings.warnOnly=true
  ```
  Then follow `docs/operations.md` to choose settings and to start denying. Do not use
  `kwctl scaffold manifest`: its single policy would block `kube-system` whenever policy-server is down.
keywords:
- pki
- tls
- secret
- private key
- cert-manager
- multi-tenancy
- cozystack
license: Apache-2.0
links:
- name: source
  url: https://source.example/pki-contract
name: pki-contract
provider:
  name: pki-contract
recommendations:
- url: https://artifacthub.io/packages/helm/kubewarden/kubewarden-controller
version: 0.2.0
