# reflector, kubernetes-replicator and kubed: how a Secret opts in to copying, and how a copy is marked.

optIns:
  - annotation: reflector.v1.k8s.emberstack.com/reflection-allowed
    values: ["true"]
    namespaces: reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces
    selector: reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces-selector
    selectsAll: [""]

  - annotation: replicator.v1.mittwald.de/replicate-to
    namespaces: replicator.v1.mittwald.de/replicate-to
  - annotation: replicator.v1.mittwald.de/replicate-to-matching
    selector: replicator.v1.mittwald.de/replicate-to-matching
    selectsAll: [""]
  # Without a list of namespaces, this one allows none.
  - annotation: replicator.v1.mittwald.de/replication-allowed
    values: ["true", "t", "1"]
    namespaces: replicator.v1.mittwald.de/replication-allowed-namespaces

  - annotation: kubed.appscode.com/sync
    selector: kubed.appscode.com/sync
    selectsAll: ["", "true"]
  # It copies to other clusters, with or without `sync`.
  - annotation: kubed.appscode.com/sync-contexts
    warnOnly: true

copies:
  - match: {annotations: {reflector.v1.k8s.emberstack.com/reflects: "*"}}
    source: reflector.v1.k8s.emberstack.com/reflects
  - match: {annotations: {replicator.v1.mittwald.de/replicated-at: "*"}}
    source: replicator.v1.mittwald.de/replicate-from
  # Its value holds the source's resourceVersion, which changes with every renewal.
  - match: {annotations: {kubed.appscode.com/origin: "*"}}
