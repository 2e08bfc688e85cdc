---
# Source: pki-contract/templates/policies.yaml
# The labeller never denies, and fails open.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-labeller
spec:
  module: "registry://registry.example/pki-contract:v0.1.0"
  policyServer: default
  mode: protect
  mutating: true
  failurePolicy: Ignore
  backgroundAudit: false
  timeoutSeconds: 5
  settings:
    phase: mutate
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
    - {apiGroups: ["cert-manager.io"], apiVersions: [v1], resources: [certificates], operations: [CREATE, UPDATE]}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: cozystack.io/system, operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-helm-releases
      expression: |-
        request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
        || object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
        || object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$") && request.namespace.matches("(?s)^(tenant-.*)$")
        || object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$") && request.namespace.matches("(?s)^(tenant-.*)$")
        || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$")
        || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
    # policy-server refuses a request over 2 MiB, and an UPDATE carries the object twice. Such an update
    # is sent, and so fails, only if the Secret is handed out and something that matters changes.
    - name: skip-updates-too-large-to-send
      expression: |-
        request.kind.kind != 'Secret' || oldObject == null
        || size(object.?data.orValue({})) + size(oldObject.?data.orValue({})) <= 10000
          && object.?data.orValue({}).map(k, size(object.data[k]) + 2 * size(k) + 20).sum()
            + object.metadata.?annotations.orValue({}).map(k, 2 * size(object.metadata.annotations[k])).sum()
            + oldObject.?data.orValue({}).map(k, size(oldObject.data[k]) + 2 * size(k) + 20).sum()
            + oldObject.metadata.?annotations.orValue({}).map(k, 2 * size(oldObject.metadata.annotations[k])).sum() < 2000000
        || (object.?data != oldObject.?data || object.metadata.?labels != oldObject.metadata.?labels
          || object.metadata.?annotations != oldObject.metadata.?annotations)
          && (object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
            || object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$") && request.namespace.matches("(?s)^(tenant-.*)$")
            || object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$") && request.namespace.matches("(?s)^(tenant-.*)$")
            || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$")
            || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true")))
---
# Source: pki-contract/templates/policies.yaml
# The gate sees the final object, and fails closed.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pki-contract-gate
spec:
  module: "registry://registry.example/pki-contract:v0.1.0"
  policyServer: default
  mode: protect
  mutating: false
  failurePolicy: Fail
  backgroundAudit: true
  timeoutSeconds: 5
  settings:
    phase: validate
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
    - {apiGroups: ["cert-manager.io"], apiVersions: [v1], resources: [certificates], operations: [CREATE, UPDATE]}
    - {apiGroups: ["rbac.authorization.k8s.io"], apiVersions: [v1], resources: [roles], operations: [CREATE, UPDATE]}
    - {apiGroups: ["cozystack.io"], apiVersions: [v1alpha1], resources: [applicationdefinitions], operations: [CREATE, UPDATE]}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
      - {key: cozystack.io/system, operator: NotIn, values: ["true"]}
  matchConditions:
    - name: skip-helm-releases
      expression: |-
        request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
        || object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
        || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
        || object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$") && request.namespace.matches("(?s)^(tenant-.*)$")
        || object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$") && request.namespace.matches("(?s)^(tenant-.*)$")
        || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$")
        || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
    # policy-server refuses a request over 2 MiB, and an UPDATE carries the object twice. Such an update
    # is sent, and so fails, only if the Secret is handed out and something that matters changes.
    - name: skip-updates-too-large-to-send
      expression: |-
        request.kind.kind != 'Secret' || oldObject == null
        || size(object.?data.orValue({})) + size(oldObject.?data.orValue({})) <= 10000
          && object.?data.orValue({}).map(k, size(object.data[k]) + 2 * size(k) + 20).sum()
            + object.metadata.?annotations.orValue({}).map(k, 2 * size(object.metadata.annotations[k])).sum()
            + oldObject.?data.orValue({}).map(k, size(oldObject.data[k]) + 2 * size(k) + 20).sum()
            + oldObject.metadata.?annotations.orValue({}).map(k, 2 * size(oldObject.metadata.annotations[k])).sum() < 2000000
        || (object.?data != oldObject.?data || object.metadata.?labels != oldObject.metadata.?labels
          || object.metadata.?annotations != oldObject.metadata.?annotations)
          && (object.metadata.?labels[?"internal.cozystack.io/tenantresource"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true"))
            || object.metadata.?labels[?"apps.cozystack.io/user-secret"] == optional.of(dyn("true"))
            || object.metadata.?name.orValue('').matches("(?s)^(bucket-.*-credentials|clickhouse-.*-credentials|harbor-.*-credentials|mariadb-.*-credentials|mongodb-.*-credentials|nats-.*-credentials|opensearch-.*-credentials|postgres-.*-credentials|rabbitmq-.*-credentials|rabbitmq-.*-default-user|redis-.*-auth|qdrant-.*-apikey|vpn-.*-urls|grafana-admin-password|kubeconfig-tenant-.*)$") && request.namespace.matches("(?s)^(tenant-.*)$")
            || object.metadata.?name.orValue('').matches("(?s)^(kafka-.*-cluster-ca-cert|kafka-.*-clients-ca-cert)$") && request.namespace.matches("(?s)^(tenant-.*)$")
            || object.metadata.?name.orValue('').matches("(?s)^(.*\\.tenant-ca)$")
            || object.metadata.?labels[?"internal.cozystack.io/tenant-ca"] == optional.of(dyn("true")))
    - name: skip-unknown-roles
      expression: |-
        request.kind.kind != 'Role'
        || object.metadata.?name.orValue('').matches("(?s)^(.*-dashboard-resources)$")
