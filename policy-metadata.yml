rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [secrets, configmaps], operations: [CREATE, UPDATE]}
  - {apiGroups: [cert-manager.io], apiVersions: [v1], resources: [certificates], operations: [CREATE, UPDATE]}
  - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], resources: [roles], operations: [CREATE, UPDATE]}
  - {apiGroups: [cozystack.io], apiVersions: [v1alpha1], resources: [applicationdefinitions], operations: [CREATE, UPDATE]}
  - {apiGroups: [notification.toolkit.fluxcd.io], apiVersions: [v1beta3], resources: [alerts], operations: [CREATE, UPDATE]}
  - {apiGroups: [operator.karmada.io], apiVersions: [v1alpha1], resources: [karmadas], operations: [CREATE, UPDATE]}
  - {apiGroups: [secrets.educates.dev], apiVersions: [v1beta1], resources: [secretcopiers], operations: [CREATE, UPDATE]}
mutating: true
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
# Read only with `lookups: true`, and only as far as the chosen presets need.
contextAwareResources:
  - {apiVersion: cozystack.io/v1alpha1, kind: ApplicationDefinition}
  - {apiVersion: secrets.educates.dev/v1beta1, kind: SecretCopier}
  - {apiVersion: secrets.educates.dev/v1beta1, kind: SecretExporter}
  - {apiVersion: secrets.educates.dev/v1beta1, kind: SecretImporter}
  - {apiVersion: v1, kind: ConfigMap}
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: v1, kind: Secret}
hostCapabilities: [kubernetes/get_resource, kubernetes/list_resources_all]
annotations:
  io.artifacthub.displayName: PKI contract
  io.artifacthub.keywords: pki, tls, secret, private key, cert-manager, multi-tenancy, cozystack
  io.artifacthub.resources: Secret, Certificate, Role, ConfigMap
  io.kubewarden.policy.title: pki-contract
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.description: Keeps private keys away from tenants and enforces who owns each PKI
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Secrets
  io.kubewarden.policy.severity: critical
  # Nothing is published yet. A release replaces these reserved example hosts with its own.
  io.kubewarden.policy.ociUrl: registry.example/pki-contract
  io.kubewarden.policy.url: https://source.example/pki-contract
  io.kubewarden.policy.source: https://source.example/pki-contract
  io.kubewarden.policy.usage: |
    Checks every Secret and cert-manager Certificate against a contract of who owns each PKI, and labels it.
    Empty settings enforce Cozystack's contract. Deploy it twice with the same settings: as a mutating
    labeller (`phase: mutate`) and as a validating gate (`phase: validate`), which sees the final object.
