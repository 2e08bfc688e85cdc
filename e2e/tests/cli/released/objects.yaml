# What baseline.json was written from, by version 0.1.0 under settings.yaml. `<key>` stands for a private key.
apiVersion: v1
kind: Secret
metadata: {name: leak, namespace: shop, labels: {shared: "true"}}
stringData: {key: <key>}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: nginx, namespace: shop}
data: {server.key: <key>}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [api.bank.svc, db.bank.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant, namespace: shop}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [db-tls]}
  - {apiGroups: [""], resources: [secrets], verbs: [list]}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: pki}
spec:
  serviceAccountName: debug
  containers: [{name: shell, image: shell, envFrom: [{secretRef: {name: signer}}]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: pki}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: pki}
roleRef: {kind: Role, name: reader}
subjects:
  - {kind: Group, name: a}
  - {kind: Group, name: b}
  - {kind: Group, name: c}
  - {kind: Group, name: d}
  - {kind: Group, name: e}
