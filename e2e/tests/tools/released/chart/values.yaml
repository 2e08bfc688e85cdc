# The defaults of release 0.1.0, which `helm upgrade --reuse-values` and a copied values.yaml bring along.
module: registry://registry.example/pki-contract:v0.1.0
settings: {}
scope:
  includeKubeSystem: false
  excludedNamespaces: []
  optOutLabel: cozystack.io/system=true
  matchExpressions: []
timeoutSeconds: 5
timeoutEvalSeconds: null
kubewardenNamespace: kubewarden
policyServer:
  name: default
  serviceAccount: policy-server
  dedicated:
    enabled: false
    image: ""
    replicas: 2
    imagePullSecret: ""
    sourceAuthorities: {}
    insecureSources: []
    verificationConfig: ""
auditScanner:
  enabled: true
  listSecrets: false
  serviceAccount: audit-scanner
