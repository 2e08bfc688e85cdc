# Where `make push` put the module. This default is a placeholder that resolves nowhere.
module: registry://registry.example/pki-contract:v0.1.0

# The policy's settings, for the labeller and the gate alike. The chart sets `phase`.
settings: {}

scope:
  # Never checked, so that the cluster can always repair itself. Kubewarden adds its own namespace,
  # and the chart adds those labelled cozystack.io/system=true.
  excludedNamespaces: [kube-system]
  # More requirements on a namespace's labels.
  matchExpressions: []

timeoutSeconds: 5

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

auditScanner:
  # Lets the audit scanner list every Secret, which it needs to report on them.
  listSecrets: false
  serviceAccount: audit-scanner
