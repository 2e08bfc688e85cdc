mutating: true
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
# The first release whose look-ups take field masks.
minimumKubewardenVersion: 1.33.0
hostCapabilities: [kubernetes/get_resource, kubernetes/list_resources_all]
annotations:
  io.artifacthub.displayName: PKI contract
  io.artifacthub.keywords: pki, tls, secret, private key, cert-manager, multi-tenancy, cozystack
  io.artifacthub.resources: Secret, Certificate, CertificateRequest, Role, ConfigMap, Pod, RoleBinding, ClusterRoleBinding
  io.kubewarden.policy.title: pki-contract
  io.kubewarden.policy.version: 0.2.0
  io.kubewarden.policy.description: Keeps private keys away from tenants and enforces who owns each PKI
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Secrets
  io.kubewarden.policy.severity: critical
  # Nothing is published yet. A release replaces these reserved example hosts with its own.
  io.kubewarden.policy.ociUrl: registry.example/pki-contract
  io.kubewarden.policy.url: https://source.example/pki-contract
  io.kubewarden.policy.source: https://source.example/pki-contract
  io.kubewarden.policy.usage: |
    Checks where a cluster's private keys are, who can get them, and who can get a signature from them.
    Install it with its Helm chart, which runs this module as three policies with the same settings:
    one that labels (`phase: mutate`), one that denies and fails closed, and one for Pods, bindings, ConfigMaps
    and deletions that fails open (both `phase: validate`). Empty settings enforce Cozystack's contract.
# Generated from the rule registry by `make generated`, from here on.
# Without the guard's kinds: `kwctl scaffold manifest` makes one policy of these, and it fails closed.
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
  - {apiGroups: ["cert-manager.io"], apiVersions: [v1], resources: [certificates], operations: [CREATE, UPDATE]}
  - {apiGroups: ["cert-manager.io"], apiVersions: [v1], resources: [certificaterequests], operations: [CREATE, UPDATE]}
  - {apiGroups: ["rbac.authorization.k8s.io"], apiVersions: [v1], resources: [roles], operations: [CREATE, UPDATE]}
  - {apiGroups: ["cozystack.io"], apiVersions: [v1alpha1], resources: [applicationdefinitions], operations: [CREATE, UPDATE]}
  - {apiGroups: ["internal.cozystack.io"], apiVersions: [v1alpha1], resources: [tenantprojections], operations: [CREATE, UPDATE]}
  - {apiGroups: ["notification.toolkit.fluxcd.io"], apiVersions: [v1beta3], resources: [alerts], operations: [CREATE, UPDATE]}
  - {apiGroups: ["operator.karmada.io"], apiVersions: [v1alpha1], resources: [karmadas], operations: [CREATE, UPDATE]}
  - {apiGroups: ["secrets.educates.dev"], apiVersions: [v1beta1], resources: [secretcopiers], operations: [CREATE, UPDATE]}
# Read only as far as the settings need, and all but roles only with `lookups: true`.
contextAwareResources:
  - {apiVersion: cozystack.io/v1alpha1, kind: ApplicationDefinition}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
  - {apiVersion: secrets.educates.dev/v1beta1, kind: SecretCopier}
  - {apiVersion: secrets.educates.dev/v1beta1, kind: SecretExporter}
  - {apiVersion: secrets.educates.dev/v1beta1, kind: SecretImporter}
  - {apiVersion: v1, kind: ConfigMap}
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: v1, kind: Secret}
