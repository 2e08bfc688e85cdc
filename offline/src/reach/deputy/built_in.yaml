# Controllers that act for whoever writes their objects, in the schema of the setting `deputies`.

# Without the flag, an object that names no account is applied as the controller. With it, the writer can
# still name any account of the namespace, and `valuesFrom` and `substituteFrom` read any of its Secrets.
- name: Flux's kustomize-controller
  containers: ["*kustomize-controller"]
  resources: [kustomizations.kustomize.toolkit.fluxcd.io]
  gives: account
  ownNamespaceWith: --watch-all-namespaces=false
  confinedBy: --default-service-account
- name: Flux's helm-controller
  containers: ["*helm-controller", "!*rancher/*", "!*k3s*"]
  resources: [helmreleases.helm.toolkit.fluxcd.io]
  gives: account
  ownNamespaceWith: --watch-all-namespaces=false
  confinedBy: --default-service-account

# argo.rs narrows this by the AppProjects, and widens it by `--application-namespaces`.
- name: Argo CD
  containers: ["*argocd-application-controller"]
  resources: [applications.argoproj.io, applicationsets.argoproj.io]
  gives: account
  watches: own-namespace

# Without the flag, it requests what a volume's attributes ask for under its own account.
- name: cert-manager's CSI driver
  containers: ["*cert-manager-csi-driver"]
  resources: [pods, replicationcontrollers, deployments.apps, replicasets.apps, statefulsets.apps, daemonsets.apps,
    jobs.batch, cronjobs.batch]
  gives: signature
  confinedBy: --use-token-request
  installedWith: CSIDriver/csi.cert-manager.io

# These are named in the answer, and not followed.
- name: Velero
  containers: [velero, "*/velero"]
  resources: [restores.velero.io, downloadrequests.velero.io, backups.velero.io, schedules.velero.io]
  gives: unknown
  watches: own-namespace
- name: Kyverno
  containers: ["*background-controller"]
  resources: [clusterpolicies.kyverno.io, generatingpolicies.policies.kyverno.io]
  gives: unknown
  watches: cluster
- name: Crossplane's providers
  containers: ["*/provider-kubernetes", "*/provider-helm"]
  resources: [objects.kubernetes.crossplane.io, releases.helm.crossplane.io]
  gives: unknown
  watches: cluster
- name: the Helm controller of k3s
  containers: ["*rancher/helm-controller"]
  resources: [helmcharts.helm.cattle.io]
  gives: unknown
- name: Fleet
  containers: ["*rancher/fleet"]
  resources: [gitrepos.fleet.cattle.io, bundles.fleet.cattle.io]
  gives: unknown
- name: kapp-controller
  containers: ["*kapp-controller"]
  resources: [apps.kappctrl.k14s.io, packageinstalls.packaging.carvel.dev]
  gives: unknown
- name: Operator Lifecycle Manager
  containers: [olm-operator]
  resources: [subscriptions.operators.coreos.com, clusterserviceversions.operators.coreos.com]
  gives: unknown
- name: Argo Workflows
  containers: ["*workflow-controller"]
  resources: [workflows.argoproj.io, cronworkflows.argoproj.io]
  gives: unknown
- name: Argo Rollouts
  containers: ["*argo-rollouts"]
  resources: [rollouts.argoproj.io]
  gives: unknown
- name: Tekton
  containers: [tekton-pipelines-controller]
  resources: [taskruns.tekton.dev, pipelineruns.tekton.dev]
  gives: unknown
- name: KEDA
  containers: [keda-operator]
  resources: [scaledjobs.keda.sh, triggerauthentications.keda.sh]
  gives: unknown
- name: Prometheus Operator
  containers: ["*prometheus-operator"]
  resources: [prometheuses.monitoring.coreos.com, alertmanagers.monitoring.coreos.com]
  gives: unknown
