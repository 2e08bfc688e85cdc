# Kubewarden Artifacthub Package config
#
# Use this config to submit the policy to https://artifacthub.io.
#
# This config can be saved to its default location with:
#   kwctl scaffold artifacthub > artifacthub-pkg.yml 
version: 0.1.0
name: pki-contract
displayName: PKI contract
createdAt: 2026-12-25T07:49:04.161410065Z
description: Keeps private keys away from tenants and enforces who owns each PKI
license: Apache-2.0
homeURL: https://source.example/pki-contract
containersImages:
- name: policy
  image: registry.example/pki-contract:v0.1.0
keywords:
- pki
- tls
- secret
- private key
- cert-manager
- multi-tenancy
- cozystack
links:
- name: source
  url: https://source.example/pki-contract
install: |
  The policy can be obtained using [kwctl](https://docs.kubewarden.io/howtos/install-kwctl):
  ```console
  kwctl pull registry.example/pki-contract:v0.1.0
  ```
  Then, generate the policy manifest and tune it to your liking. For example:
  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.example/pki-contract:v0.1.0
  ```
provider:
  name: kubewarden
recommendations:
- url: https://artifacthub.io/packages/helm/kubewarden/kubewarden-controller
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: cozystack.io/v1alpha1
      kind: ApplicationDefinition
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
        description: "Any of cozystack, educates, flux, hypershift, karmada, replicators."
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
        description: Needs contextAwareResources, and RBAC for the policy server.
        type: boolean
        default: false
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
  kubewarden/resources: Secret, Certificate, Role, ConfigMap
  kubewarden/rules: |
    - apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - secrets
      - configmaps
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - cert-manager.io
      apiVersions:
      - v1
      resources:
      - certificates
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - rbac.authorization.k8s.io
      apiVersions:
      - v1
      resources:
      - roles
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - cozystack.io
      apiVersions:
      - v1alpha1
      resources:
      - applicationdefinitions
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - notification.toolkit.fluxcd.io
      apiVersions:
      - v1beta3
      resources:
      - alerts
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - operator.karmada.io
      apiVersions:
      - v1alpha1
      resources:
      - karmadas
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - secrets.educates.dev
      apiVersions:
      - v1beta1
      resources:
      - secretcopiers
      operations:
      - CREATE
      - UPDATE
