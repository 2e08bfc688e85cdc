# Every add-on preset at once, for the examples in this folder.
presets:
  - cert-manager
  - cilium
  - cloudnative-pg
  - cluster-api
  - eck
  - istio
  - kamaji
  - linkerd
  - sealed-secrets
  - strimzi
  - webhooks
