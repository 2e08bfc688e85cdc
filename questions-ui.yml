questions:
  - variable: presets
    label: Presets
    description: "Any of cozystack, educates, flux, hypershift, karmada, replicators."
    type: array[
    default: [cozystack]
    group: Settings
  - variable: phase
    label: Phase
    description: Deploy a mutating policy with mutate, and a validating one with validate.
    type: enum
    options: [all, mutate, validate]
    default: all
    group: Settings
  - variable: warnOnly
    label: Only warn
    description: A rule that is not named under rules at most warns. For roll-out and restores.
    type: boolean
    default: false
    group: Settings
  - variable: lookups
    label: Read the cluster
    description: Needs contextAwareResources, and RBAC for the policy server.
    type: boolean
    default: false
    group: Settings
  - variable: alerts.enableNamespaceWildcard
    label: Alerts may watch all namespaces
    type: boolean
    default: false
    group: Flux
  - variable: alerts.noCrossNamespaceRefs
    label: Alerts may watch only their own namespace
    type: boolean
    default: false
    group: Flux
