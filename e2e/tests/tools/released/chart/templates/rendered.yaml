---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pki-contract-audit
rules:
  - apiGroups: ["batch"]
    resources: [cronjobs]
    verbs: ["list"]
  - apiGroups: ["apps"]
    resources: [daemonsets]
    verbs: ["list"]
  - apiGroups: ["apps"]
    resources: [deployments]
    verbs: ["list"]
  - apiGroups: ["batch"]
    resources: [jobs]
    verbs: ["list"]
  - apiGroups: [""]
    resources: [pods]
    verbs: ["list"]
  - apiGroups: [""]
    resources: [podtemplates]
    verbs: ["list"]
  - apiGroups: ["apps"]
    resources: [replicasets]
    verbs: ["list"]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: ["list"]
  - apiGroups: ["apps"]
    resources: [statefulsets]
    verbs: ["list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pki-contract-audit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pki-contract-audit}
subjects:
  - {kind: ServiceAccount, name: "audit-scanner", namespace: "kubewarden"}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-labeller
  annotations:
    io.kubewarden.policy.category: Secrets
    io.kubewarden.policy.severity: critical
spec:
  module: {{ quote .Values.module }}
  policyServer: "default"
  mode: protect
  mutating: true
  failurePolicy: Ignore
  backgroundAudit: false
  timeoutSeconds: 30
  timeoutEvalSeconds: 30
  settings:
    custody:
    - name: corporate CA
      names:
      - corp-ca
      namespaces:
      - pki
    exposed:
    - labels:
        example.org/shared: "true"
    phase: mutate
    presets: []
  rules:
    - {apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: [certificates], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: "cozystack.io/system", operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-helm-releases
      expression: |-
        request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
        || !object.metadata.?name.orValue('').startsWith('sh.helm.release.v1.')
        || object.metadata.?labels[?"example.org/shared"] == optional.of(dyn("true"))
    - name: skip-updates-too-large-to-send
      expression: |-
        request.kind.kind != 'Secret' || oldObject == null
        || [object, oldObject].map(s, size(s.?data.orValue({})) + size(s.metadata.?annotations.orValue({}))).sum() <= 10000
          && [object, oldObject].map(s,
            // No less than its bytes in a request. Each key is in managedFields too.
            s.?data.orValue({}).map(k, (s.data[k] == null ? 0 : size(s.data[k])) + 2 * size(k) + 20).sum()
            + s.metadata.?annotations.orValue({}).map(k, 2 * size(s.metadata.annotations[k]) + 2 * size(k) + 20).sum()
          ).sum() < 2000000
        || (object.?data != oldObject.?data || object.metadata.?labels != oldObject.metadata.?labels
          || object.metadata.?annotations != oldObject.metadata.?annotations)
          && (object.metadata.?labels[?"example.org/shared"] == optional.of(dyn("true")))
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-gate
  annotations:
    io.kubewarden.policy.category: Secrets
    io.kubewarden.policy.severity: critical
spec:
  module: {{ quote .Values.module }}
  policyServer: "default"
  mode: protect
  mutating: false
  failurePolicy: Fail
  backgroundAudit: true
  timeoutSeconds: 30
  timeoutEvalSeconds: 30
  settings:
    custody:
    - name: corporate CA
      names:
      - corp-ca
      namespaces:
      - pki
    exposed:
    - labels:
        example.org/shared: "true"
    phase: validate
    presets: []
  rules:
    - {apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: [certificates], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: "cozystack.io/system", operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-helm-releases
      expression: |-
        request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
        || !object.metadata.?name.orValue('').startsWith('sh.helm.release.v1.')
        || object.metadata.?labels[?"example.org/shared"] == optional.of(dyn("true"))
    - name: skip-updates-too-large-to-send
      expression: |-
        request.kind.kind != 'Secret' || oldObject == null
        || [object, oldObject].map(s, size(s.?data.orValue({})) + size(s.metadata.?annotations.orValue({}))).sum() <= 10000
          && [object, oldObject].map(s,
            // No less than its bytes in a request. Each key is in managedFields too.
            s.?data.orValue({}).map(k, (s.data[k] == null ? 0 : size(s.data[k])) + 2 * size(k) + 20).sum()
            + s.metadata.?annotations.orValue({}).map(k, 2 * size(s.metadata.annotations[k]) + 2 * size(k) + 20).sum()
          ).sum() < 2000000
        || (object.?data != oldObject.?data || object.metadata.?labels != oldObject.metadata.?labels
          || object.metadata.?annotations != oldObject.metadata.?annotations)
          && (object.metadata.?labels[?"example.org/shared"] == optional.of(dyn("true")))
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-guard
  annotations:
    io.kubewarden.policy.category: Secrets
    io.kubewarden.policy.severity: critical
spec:
  module: {{ quote .Values.module }}
  policyServer: "default"
  mode: protect
  mutating: false
  failurePolicy: Ignore
  backgroundAudit: true
  timeoutSeconds: 30
  timeoutEvalSeconds: 30
  settings:
    custody:
    - name: corporate CA
      names:
      - corp-ca
      namespaces:
      - pki
    exposed:
    - labels:
        example.org/shared: "true"
    phase: validate
    presets: []
  rules:
    - {apiGroups: ["batch"], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
    - {apiGroups: ["batch"], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [replicasets], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [statefulsets], operations: [CREATE, UPDATE]}
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: "cozystack.io/system", operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-unrelated-cronjobs-and-others
      expression: |-
        !(request.kind.kind in ["CronJob","DaemonSet","Deployment","Job","Pod","PodTemplate","ReplicaSet","ReplicationController","StatefulSet"])
        || (request.namespace.matches("(?s)^(pki)$"))
          && [
            request.kind.kind in ["Pod"] ? dyn(object.?spec.orValue({})) :
            request.kind.kind in ["CronJob"] ? dyn(object.?spec.?jobTemplate.?spec.?template.?spec.orValue({})) :
            request.kind.kind in ["DaemonSet","Deployment","Job","ReplicaSet","ReplicationController","StatefulSet"] ? dyn(object.?spec.?template.?spec.orValue({})) :
            request.kind.kind in ["PodTemplate"] ? dyn(object.?template.?spec.orValue({})) :
            dyn({})
          ].exists(pod, [
            pod.?containers.orValue([]) + pod.?initContainers.orValue([]) + pod.?ephemeralContainers.orValue([])
          ].exists(containers, size(containers) + size(pod.?volumes.orValue([])) > 500 || [
            // The API server writes an empty `sources` as null.
            pod.?volumes.orValue([]).map(v, dyn(v.?projected.?sources.orValue([]))).filter(sources, sources != null)
          ].exists(projections,
            containers.map(c, size(c.?env.orValue([])) + size(c.?envFrom.orValue([]))).sum()
              + projections.map(sources, size(sources)).sum() > 3000
            || [
              containers.map(c, c.?env.orValue([]).map(e, e.?valueFrom.?secretKeyRef.hasValue(), e.valueFrom.secretKeyRef.name))
              + containers.map(c, c.?envFrom.orValue([]).map(e, has(e.secretRef), e.secretRef.name))
              + projections.map(sources, sources.map(s, has(s.secret), s.secret.name))
              + [pod.?volumes.orValue([]).map(v, has(v.secret), v.secret.secretName)]
            ].exists(lists,
              lists.map(names, size(names)).sum() > 952
              || lists.exists(names, names.map(name, string(name)).exists(name, size(name) <= 253 && (
                request.namespace.matches("(?s)^(pki)$") && name.matches("(?s)^(corp-ca)$"))))))))
