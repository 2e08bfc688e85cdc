# docs/operations.md explains the three policies: the labeller, the gate and the guard.

# Where `make push` put the module. This default is a placeholder, which Helm refuses to put on a cluster.
module: registry://registry.example/pki-contract:v0.2.0

# The policy's settings, for all three policies. The chart sets `phase`.
settings: {}

# Which namespaces are checked. Kubewarden's own never is.
scope:
  # kube-system stays out, so that the cluster can always repair itself.
  includeKubeSystem: false
  # More namespaces to leave out, by name.
  excludedNamespaces: []
  # KEY=VALUE. A namespace with this label is left out. Without a value, the labels are the `optOutLabels`
  # of the settings and their presets. "" for no such label.
  optOutLabel: null
  # More requirements on a namespace's labels.
  matchExpressions: []

# How long the API server waits for a policy, from 2 to 30.
timeoutSeconds: 5
# How long policy-server lets the module run. When this runs out the write is denied, even by a policy
# that fails open. Without a value it is as long as Kubewarden allows, which is `timeoutSeconds`.
timeoutEvalSeconds: null

# The namespace in which Kubewarden runs.
kubewardenNamespace: kubewarden

policyServer:
  # An existing PolicyServer, and the account that gets the rights for look-ups.
  name: default
  serviceAccount: policy-server
  # Or a PolicyServer and an account for this policy alone, both named as the release.
  dedicated:
    enabled: false
    # The policy-server image of your Kubewarden installation.
    image: ""
    replicas: 2
    # For a module in a private registry: a docker-registry Secret in Kubewarden's namespace.
    imagePullSecret: ""
    # A registry's host, to the list of its CA certificates in PEM.
    sourceAuthorities: {}
    # Hosts of registries that need no trusted TLS.
    insecureSources: []
    # A ConfigMap in Kubewarden's namespace that says whose signature the module must have.
    verificationConfig: ""
    # For its Pods, as in a PolicyServer. `requests` and `limits` are maps such as {cpu: 500m, memory: 256Mi}.
    requests: {}
    limits: {}
    affinity: {}
    tolerations: []
    priorityClassName: ""

auditScanner:
  # Has Kubewarden's audit scanner report on stored objects, and lets it list the watched kinds, Secrets apart.
  enabled: true
  # Lets it list every Secret too, which it needs to report on them.
  listSecrets: false
  serviceAccount: audit-scanner
