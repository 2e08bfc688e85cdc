---
# Source: pki-contract/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pki-contract-audit-scanner
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: ["list"]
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
  - apiGroups: ["rbac.authorization.k8s.io"]
    resources: [roles]
    verbs: ["list"]
  - apiGroups: ["apps"]
    resources: [statefulsets]
    verbs: ["list"]
---
# Source: pki-contract/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pki-contract-audit-scanner
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pki-contract-audit-scanner}
subjects:
  - {kind: ServiceAccount, name: "audit-scanner", namespace: "kubewarden"}

---
# Source: pki-contract/templates/policies.yaml
# The labeller changes only labels, and fails open.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-labeller
  annotations:
    io.kubewarden.policy.category: Secrets
    io.kubewarden.policy.severity: critical
spec:
  module: "registry://registry.example/pki-contract:v0.2.0"
  policyServer: "default"
  mode: protect
  mutating: true
  failurePolicy: Ignore
  backgroundAudit: false
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings:
    phase: mutate
  # The audit scanner drops a whole policy for one resource that the cluster lacks, but passes over a rule
  # that has a wildcard or no CREATE. So a kind that is not known to be there is watched in every version.
  rules:
    - {apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: [certificates], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: "cozystack.io/system", operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-helm-releases
      expression: |-
        request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
        || !object.metadata.?name.orValue('').startsWith('sh.helm.release.v1.')
        || object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
        || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$")
        || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$")
        || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$")
        || object.metadata.?labels[?"internal.cozystack.io/ca-cert-copy"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"cozystack.io/wildcard-secret-copy"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"internal.cozystack.io/publish-ca-cert"] == optional.of(dyn("true"))
    # policy-server refuses a request over 2 MiB, and an UPDATE carries the object twice. Such an update
    # is sent, and so fails, only if the Secret is handed out and something that matters changes.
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
          && (object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
            || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$")
            || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$")
            || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$"))
---
# Source: pki-contract/templates/policies.yaml
# The gate sees the final object, and fails closed.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-gate
  annotations:
    io.kubewarden.policy.category: Secrets
    io.kubewarden.policy.severity: critical
spec:
  module: "registry://registry.example/pki-contract:v0.2.0"
  policyServer: "default"
  mode: protect
  mutating: false
  failurePolicy: Fail
  backgroundAudit: true
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings:
    phase: validate
  # The audit scanner drops a whole policy for one resource that the cluster lacks, but passes over a rule
  # that has a wildcard or no CREATE. So a kind that is not known to be there is watched in every version.
  rules:
    - {apiGroups: ["cozystack.io"], apiVersions: ["*"], resources: [applicationdefinitions], operations: [CREATE, UPDATE]}
    - {apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: [certificates], operations: [CREATE, UPDATE]}
    - {apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: [certificaterequests], operations: [CREATE]}
    - {apiGroups: ["rbac.authorization.k8s.io"], apiVersions: [v1], resources: [roles], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: "cozystack.io/system", operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-helm-releases
      expression: |-
        request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
        || !object.metadata.?name.orValue('').startsWith('sh.helm.release.v1.')
        || object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
        || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$")
        || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$")
        || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$")
        || object.metadata.?labels[?"internal.cozystack.io/ca-cert-copy"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"cozystack.io/wildcard-secret-copy"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"internal.cozystack.io/publish-ca-cert"] == optional.of(dyn("true"))
    # policy-server refuses a request over 2 MiB, and an UPDATE carries the object twice. Such an update
    # is sent, and so fails, only if the Secret is handed out and something that matters changes.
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
          && (object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
            || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$")
            || request.namespace.matches("(?s)^(tenant-.*)$") && object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$")
            || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$"))
    - name: skip-unrelated-certificaterequests
      expression: |-
        !(request.kind.kind in ["CertificateRequest"])
        || !(request.userInfo.?username.orValue('').matches("(?s)^(system:serviceaccount:cert-manager:.*)$")
            || request.userInfo.?username.orValue('').matches("(?s)^(system:serviceaccount:cozy-cert-manager:.*)$"))
          && [object.?spec.?issuerRef.orValue({})].map(ref,
              (ref.?kind.orValue('') == '' ? 'Issuer' : string(ref.kind))
              + (ref.?kind.orValue('') in ['', 'Issuer', 'ClusterIssuer'] && !(ref.?group.orValue('') in ['', 'cert-manager.io']) ? '.' + ref.group : '')
              + '/' + ref.?name.orValue('')
            ).exists(issuer, size(issuer) > 1024
              ? true
              : request.namespace.matches("(?s)^(tenant-.*)$") && issuer.matches("(?s)^((?i:.*clusterissuer.*/.*))$")
                || issuer.matches("(?s)^((?i:clusterissuer/letsencrypt-.*)|(?i:issuer/cozystack-gateway))$"))
    - name: skip-unrelated-roles
      expression: |-
        !(request.kind.kind in ["Role"])
        || object.metadata.?name.orValue('').matches("(?s)^(.*-dashboard-resources)$")
---
# Source: pki-contract/templates/policies.yaml
# The guard watches what a cluster must be able to do without policy-server, and fails open.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-guard
  annotations:
    io.kubewarden.policy.category: Secrets
    io.kubewarden.policy.severity: critical
spec:
  module: "registry://registry.example/pki-contract:v0.2.0"
  policyServer: "default"
  mode: protect
  mutating: false
  failurePolicy: Ignore
  backgroundAudit: true
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings:
    phase: validate
  # The audit scanner drops a whole policy for one resource that the cluster lacks, but passes over a rule
  # that has a wildcard or no CREATE. So a kind that is not known to be there is watched in every version.
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
    - {apiGroups: ["batch"], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
    - {apiGroups: ["batch"], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates], operations: [CREATE, UPDATE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [replicasets], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [DELETE]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [statefulsets], operations: [CREATE, UPDATE]}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: "cozystack.io/system", operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-unrelated-configmaps
      expression: |-
        !(request.kind.kind in ["ConfigMap"])
        || !request.userInfo.?username.orValue('').matches("(?s)^(system:apiserver|system:kube-controller-manager|system:serviceaccount:kube-system:generic-garbage-collector|system:serviceaccount:kube-system:legacy-service-account-token-cleaner|system:serviceaccount:kube-system:namespace-controller|system:serviceaccount:kube-system:root-ca-cert-publisher)$")
          && !object.metadata.?labels[?"trust.cert-manager.io/bundle"].hasValue()
          && [object, oldObject].exists(stored, stored != null
            && [stored.?data.orValue({}), stored.?binaryData.orValue({})].exists(fields, size(fields) > 2000
              || fields.exists(key, fields[key] != null
                && (string(fields[key]).contains('-----BEGIN') || string(fields[key]).contains('LS0tLS1CRU')))))
    - name: skip-unrelated-secrets
      expression: |-
        !(request.kind.kind in ["Secret"])
        || !request.userInfo.?username.orValue('').matches("(?s)^(system:apiserver|system:kube-controller-manager|system:serviceaccount:kube-system:generic-garbage-collector|system:serviceaccount:kube-system:legacy-service-account-token-cleaner|system:serviceaccount:kube-system:namespace-controller|system:serviceaccount:kube-system:root-ca-cert-publisher)$")
          && !oldObject.metadata.?labels[?"trust.cert-manager.io/bundle"].hasValue()
          && (
            oldObject.metadata.?labels[?"pki-contract/material"] == optional.of(dyn("ca-key")) ||
            oldObject.metadata.?labels[?"pki-contract/role"] == optional.of(dyn("ca")) ||
            false)
    - name: skip-unrelated-cronjobs-and-others
      expression: |-
        !(request.kind.kind in ["CronJob","DaemonSet","Deployment","Job","Pod","PodTemplate","ReplicaSet","ReplicationController","StatefulSet"])
        || (true)
          && [
            request.kind.kind in ["Pod"] ? dyn(object.?spec.orValue({})) :
            request.kind.kind in ["CronJob"] ? dyn(object.?spec.?jobTemplate.?spec.?template.?spec.orValue({})) :
            request.kind.kind in ["DaemonSet","Deployment","Job","ReplicaSet","ReplicationController","StatefulSet"] ? dyn(object.?spec.?template.?spec.orValue({})) :
            request.kind.kind in ["PodTemplate"] ? dyn(object.?template.?spec.orValue({})) :
            dyn({})
          ].exists(pod, size(pod.?volumes.orValue([])) > 500
            || pod.?volumes.orValue([]).exists(v, v.?csi.?driver == optional.of(dyn("csi.cert-manager.io"))))
