# Every value that the chart of release 0.1.0 had. Never change it.
module: registry://registry.example/team/pki-contract:v0.1.0
settings: {presets: [], lookups: true, warnOnly: true, custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca]}]}
scope:
  includeKubeSystem: true
  excludedNamespaces: [ci]
  optOutLabel: cozystack.io/system=true
  matchExpressions: [{key: team, operator: Exists}]
timeoutSeconds: 9
timeoutEvalSeconds: 8
kubewardenNamespace: policies
policyServer:
  name: default
  serviceAccount: policy-server
  dedicated:
    enabled: true
    image: registry.example/kubewarden/policy-server:v1.36.0
    replicas: 3
    imagePullSecret: login
    sourceAuthorities: {registry.example: ["-----BEGIN CERTIFICATE-----"]}
    insecureSources: ["registry.example:5000"]
    verificationConfig: signers
auditScanner: {enabled: true, listSecrets: true, serviceAccount: scanner}
