{{- include "pki-contract.validate" . }}
{{- include "pki-contract.validateOnCluster" . }}
{{- $plan := .Files.Get "plan.yaml" | fromYaml }}
{{- $contract := include "pki-contract.contract" . | fromJson }}
{{- $policies := (include "pki-contract.policies" . | fromJson).policies }}
{{- $purposes := dict
  "labeller" "The labeller changes only labels, and fails open."
  "gate" "The gate sees the final object, and fails closed."
  "guard" "The guard watches what a cluster must be able to do without policy-server, and fails open." }}
{{- range $name := list "labeller" "gate" "guard" }}
{{- $policy := get $policies $name }}
{{- $isLabeller := eq $name "labeller" }}
{{- /* Kubewarden refuses a policy that watches nothing, as the guard would with all its rules off. */}}
{{- if $policy.watches }}
---
# {{ get $purposes $name }}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  annotations:
    {{- toYaml $plan.annotations | nindent 4 }}
spec:
  module: {{ quote $.Values.module }}
  policyServer: {{ include "pki-contract.server" $ | quote }}
  mode: protect
  mutating: {{ $isLabeller }}
  failurePolicy: {{ ternary "Fail" "Ignore" (eq $name "gate") }}
  backgroundAudit: {{ and (not $isLabeller) (ne $.Values.auditScanner.enabled false) }}
  timeoutSeconds: {{ $.Values.timeoutSeconds }}
  timeoutEvalSeconds: {{ $.Values.timeoutEvalSeconds | default $.Values.timeoutSeconds }}
  settings:
    {{- set (deepCopy ($.Values.settings | default dict)) "phase" (ternary "mutate" "validate" $isLabeller) | toYaml | nindent 4 }}
  # The audit scanner drops a whole policy for one resource that the cluster lacks, but passes over a rule
  # that has a wildcard or no CREATE. So a kind that is not known to be there is watched in every version.
  rules:
    {{- range $kindName, $watch := $policy.watches }}
    {{- $kind := get $plan.kinds $kindName }}
    {{- $where := printf "apiGroups: [%q], apiVersions: [%s]" $kind.group (ternary $kind.version `"*"` $watch.isServed) }}
    - { {{- $where }}, resources: [{{ $kind.plural }}], operations: [{{ join ", " $watch.operations }}]}
    {{- range $kind.subresources }}
    - { {{- $where }}, resources: [{{ $kind.plural }}/{{ . }}], operations: [UPDATE]}
    {{- end }}
    {{- end }}
  {{- with $policy.reads }}
  contextAwareResources:
    {{- range $kindName, $_ := . }}
    - {apiVersion: {{ (get $plan.kinds $kindName).apiVersion }}, kind: {{ $kindName }}}
    {{- end }}
  {{- end }}
  {{- with include "pki-contract.namespaceRequirements" (dict "chart" $ "contract" $contract) | trim }}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      {{- nindent 6 . }}
  {{- end }}
  {{- with include "pki-contract.conditions" (dict "policy" $name "policies" $policies "plan" $plan "contract" $contract) | trim }}
  matchConditions:
    {{- nindent 4 . }}
  {{- end }}
{{- end }}
{{- end }}
