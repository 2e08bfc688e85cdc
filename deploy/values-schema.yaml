# The chart's own values. `make generated` adds the settings' schema, and writes chart/values.schema.json.
$schema: http://json-schema.org/draft-07/schema#
title: pki-contract chart values
type: object
additionalProperties: false
required: [module, scope, timeoutSeconds, kubewardenNamespace, policyServer, auditScanner]
properties:
  # A parent chart passes these two down.
  global: {type: [object, "null"]}
  enabled: {const: true}

  module: {type: string, pattern: '^\S+$'}
  timeoutSeconds: {type: integer, minimum: 2, maximum: 30}
  timeoutEvalSeconds: {type: [integer, "null"], minimum: 2, maximum: 30}
  kubewardenNamespace: &namespace {type: string, pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"}

  scope:
    type: object
    additionalProperties: false
    properties:
      includeKubeSystem: {type: boolean}
      excludedNamespaces: {type: [array, "null"], items: *namespace}
      optOutLabel:
        type: [string, "null"]
        pattern: "^(([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?=([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?)?$"
      matchExpressions:
        type: [array, "null"]
        items:
          type: object
          additionalProperties: false
          required: [key, operator]
          properties:
            key: {$ref: "#/definitions/LabelKey"}
            operator: {enum: [In, NotIn, Exists, DoesNotExist]}
            values: {type: [array, "null"], items: {$ref: "#/definitions/LabelValue"}}
          # Kubewarden would take a bad requirement, and then fail to make the webhook.
          if: {properties: {operator: {enum: [In, NotIn]}}}
          then: {required: [values], properties: {values: {type: array, minItems: 1}}}
          else: {properties: {values: {maxItems: 0}}}

  policyServer:
    type: object
    additionalProperties: false
    required: [name, serviceAccount, dedicated]
    properties:
      name: &name {type: string, pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"}
      serviceAccount: *name
      dedicated:
        type: object
        additionalProperties: false
        required: [enabled, replicas]
        properties:
          enabled: {type: boolean}
          image: {type: string}
          replicas: {type: integer, minimum: 1}
          imagePullSecret: {type: string}
          sourceAuthorities:
            type: [object, "null"]
            additionalProperties: {type: array, items: {type: string, pattern: -----BEGIN CERTIFICATE-----}}
          insecureSources: {type: [array, "null"], items: {type: string}}
          verificationConfig: {type: string}
          requests: &resources {type: [object, "null"], additionalProperties: {type: [string, number]}}
          limits: *resources
          affinity: {type: [object, "null"]}
          tolerations: {type: [array, "null"], items: {type: object}}
          priorityClassName: {type: string}

  auditScanner:
    type: object
    additionalProperties: false
    required: [serviceAccount]
    properties:
      enabled: {type: boolean}
      listSecrets: {type: boolean}
      serviceAccount: *name
