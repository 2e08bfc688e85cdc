# What `init` knows of other software. It is kept apart from `presets/`, which the module carries.

# Objects that show a preset to be in use. So does an object of one of the preset's `kinds`, a Secret
# with one of its copiers' marks and, for a preset with no `kinds`, a Secret that one of its entries matches.
presets:
  - name: cert-manager
    signs: [{group: cert-manager.io}, {kind: Deployment, name: "*cert-manager-webhook"}]
  # An add-on's manifests show it before it has made any Secret.
  - name: cloudnative-pg
    signs: [{kind: CustomResourceDefinition, name: clusters.postgresql.cnpg.io}]
  - name: cluster-api
    signs: [{kind: CustomResourceDefinition, name: clusters.cluster.x-k8s.io}]
  - name: eck
    signs: [{kind: CustomResourceDefinition, name: elasticsearches.elasticsearch.k8s.elastic.co}]
  - name: istio
    signs: [{kind: Deployment, name: "istiod*"}]
  - name: kamaji
    signs: [{kind: CustomResourceDefinition, name: tenantcontrolplanes.kamaji.clastix.io}]
  - name: sealed-secrets
    signs: [{kind: Deployment, name: "*sealed-secrets*"}]
  - name: strimzi
    signs: [{kind: Deployment, name: strimzi-cluster-operator}]
  - name: webhooks
    signs: [{kind: Deployment, name: kyverno-admission-controller}]
  - name: cozystack
    isPlatform: true
    signs: [{labelPrefix: internal.cozystack.io/}]
  # Its entries go by names as common as `root-ca`, so it holds only in the namespaces of control planes.
  - name: hypershift
    isPlatform: true
    signs:
      - {group: hypershift.openshift.io, kind: HostedControlPlane, holdsIn: "{namespace}"}
      - {group: hypershift.openshift.io, kind: HostedCluster, holdsIn: "{namespace}-{name}"}
      - {group: "", kind: Namespace, labelPrefix: hypershift.openshift.io/hosted-control-plane, holdsIn: "{name}"}

# ACME servers under these domains belong to public CAs. Any other may be a private one, such as step-ca.
publicAcme: [api.letsencrypt.org, acme.zerossl.com, api.pki.goog, buypass.com, buypass.no, acme.ssl.com]

# The ServiceAccounts that an add-on's own install lets get every Secret. A name counts only in one of the
# `namespaces`, since anyone can give an account any name in a namespace of their own. A leading `*`
# stands for a Helm release. `facesNetwork` names those that answer outsiders, with how to narrow each.
addOns:
  - name: Argo CD
    namespaces: [argocd, argo-cd, openshift-gitops]
    accounts:
      - "*argocd-application-controller"
      - "*argocd-applicationset-controller"
      - "*argocd-notifications-controller"
      - "*argocd-server"
    facesNetwork:
      "*argocd-server": "Give its ClusterRole no `*` resource, or install from namespace-install.yaml."
  - name: Capsule
    namespaces: [capsule-system]
    accounts: ["*capsule"]
  - name: cert-manager
    namespaces: [cert-manager, cozy-cert-manager]
    accounts: ["*cert-manager", "*cert-manager-controller", "*cert-manager-cainjector", "*trust-manager"]
  - name: Cilium
    namespaces: [cilium, cilium-system, cozy-cilium]
    accounts: [cilium, cilium-operator]
  - name: CloudNativePG
    namespaces: [cnpg-system, cozy-postgres-operator]
    accounts: [cnpg-manager, "*cloudnative-pg", "*plugin-barman-cloud"]
  - name: Cluster API
    namespaces:
      - capi-system
      - capi-kubeadm-bootstrap-system
      - capi-kubeadm-control-plane-system
      - capi-operator-system
      - capa-system
      - capd-system
      - capg-system
      - capk-system
      - capo-system
      - capv-system
      - capz-system
      - cozy-cluster-api
    accounts: [capi-manager, "capi-*-manager", capa-controller-manager, capd-manager, capg-manager, capk-manager, capo-manager, capz-manager]
  - name: Contour
    namespaces: [projectcontour]
    accounts: ["*contour"]
  - name: Cozystack
    namespaces: ["cozy-*"]
    onlyWith: cozystack
    accounts:
      - backupstrategy-controller
      - cdi-operator
      - clickhouse-operator-altinity-clickhouse-operator
      - clustersecret-operator-controller
      - cozystack
      - cozystack-api
      - cozystack-controller
      - edp-keycloak-operator
      - etcd-operator-controller-manager
      - flux
      - flux-plunger
      - flux-shard-operator
      - foundationdb-operator-fdb-operator
      - kube-ovn-cni
      - kubevirt-operator
      - lineage-controller-webhook
      - mariadb-operator
      - mariadb-operator-cert-controller-cert-controller
      - messaging-topology-operator
      - mongodb-operator-psmdb-operator
      - multus
      - opensearch-operator-controller-manager
      - ovn
      - ovn-ovs
      - piraeus-operator
      - rabbitmq-cluster-operator
      - redis-operator
      - securitygroup-controller
      - vertical-pod-autoscaler-updater
      - victoria-metrics-operator
  - name: Crossplane
    namespaces: [crossplane-system]
    accounts: [crossplane, rbac-manager]
  - name: ECK
    namespaces: [elastic-system]
    accounts: ["*elastic-operator", "*eck-operator"]
  - name: Educates
    namespaces: [educates]
    accounts: [secrets-manager, session-manager]
  - name: Envoy Gateway
    namespaces: [envoy-gateway-system]
    accounts: [envoy-gateway]
  - name: external-secrets
    namespaces: [external-secrets, external-secrets-system, cozy-external-secrets-operator]
    accounts: ["*external-secrets", external-secrets-operator, external-secrets-cert-controller]
  - name: Flux
    namespaces: [flux-system, cozy-fluxcd]
    accounts:
      - flux-operator
      - helm-controller
      - image-automation-controller
      - image-reflector-controller
      - kustomize-controller
      - notification-controller
      - source-controller
      - source-watcher
    facesNetwork:
      notification-controller: "If you expose a Receiver, bind `crd-controller` to it only in the namespaces that it watches."
  - name: Gatekeeper
    namespaces: [gatekeeper-system]
    accounts: [gatekeeper-admin]
  - name: HyperShift
    namespaces: [hypershift]
    accounts: [operator]
  - name: ingress-nginx
    namespaces: [ingress-nginx, ingress, nginx-ingress, cozy-ingress-nginx]
    accounts: ["*ingress-nginx"]
    facesNetwork:
      "*ingress-nginx": "Set controller.scope.enabled and rbac.scope in its chart, to serve one namespace."
  - name: Istio
    namespaces: [istio-system]
    accounts: [istiod, "istiod-*", istio-reader-service-account]
  - name: Kamaji
    namespaces: [kamaji-system, cozy-kamaji]
    accounts: ["*kamaji", "*kamaji-etcd", kamaji-controller-manager, capi-kamaji-controller-manager]
  - name: Karmada
    namespaces: [karmada-system]
    accounts: ["*karmada-operator"]
  - name: KEDA
    namespaces: [keda]
    accounts: [keda-operator]
  - name: kube-state-metrics
    namespaces: [monitoring, observability, prometheus, kube-prometheus-stack, kube-state-metrics, cozy-monitoring]
    accounts: ["*kube-state-metrics"]
  - name: Kubewarden
    namespaces: [kubewarden, cattle-kubewarden-system]
    accounts: ["*kubewarden-controller", "*admission-controller"]
  - name: Kyverno
    namespaces: [kyverno]
    accounts: [kyverno-admission-controller, kyverno-background-controller, kyverno-cleanup-controller, kyverno-reports-controller]
  - name: Longhorn
    namespaces: [longhorn-system]
    accounts: [longhorn-service-account, longhorn-support-bundle]
  - name: Prometheus Operator
    namespaces: [monitoring, observability, prometheus, kube-prometheus-stack]
    accounts: ["*prometheus-operator", "*kube-prometheus-stack-operator", "*-kube-prom-operator", "*-kube-prometheus-operator"]
  - name: Reloader
    namespaces: [reloader, cozy-reloader]
    accounts: ["*reloader"]
  - name: replicators
    namespaces: [reflector, kubernetes-replicator, replicator, kubed, config-syncer]
    accounts: ["*reflector", "*replicator", "*kubed", "*config-syncer"]
  - name: sealed-secrets
    namespaces: [sealed-secrets]
    accounts: ["*sealed-secrets", sealed-secrets-controller]
  - name: Strimzi
    namespaces: [strimzi, strimzi-system, kafka, cozy-kafka-operator]
    accounts: [strimzi-cluster-operator]
  - name: Traefik
    namespaces: [traefik, traefik-system, ingress]
    accounts: ["*traefik"]
    facesNetwork:
      "*traefik": "Set rbac.namespaced in its chart, and list the namespaces of each provider."
  - name: Velero
    namespaces: [velero, cozy-velero]
    accounts: [velero, "*velero-server"]
