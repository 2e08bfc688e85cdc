{{- include "pki-contract.validate" . }}
{{- $plan := .Files.Get "plan.yaml" | fromYaml }}
{{- $contract := include "pki-contract.contract" . | fromJson }}
{{- $policies := (include "pki-contract.policies" . | fromJson).policies }}
{{- $purposes := dict
  "labeller" "The labeller changes only labels, and fails open."
  "gate" "The gate sees the final object, and fails closed."
  "guard" "The guard watches Pods and bindings near a guarded key, and fails open." }}
{{- range $name := list "labeller" "gate" "guard" }}
{{- with get $policies $name }}
{{- $isLabeller := eq $name "labeller" }}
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
  policyServer: {{ ternary $.Release.Name $.Values.policyServer.name $.Values.policyServer.dedicated.enabled | quote }}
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
    {{- range $kindName, $watch := .watches }}
    {{- $kind := get $plan.kinds $kindName }}
    {{- $where := printf "apiGroups: [%q], apiVersions: [%s]" $kind.group (ternary $kind.version `"*"` $watch.isServed) }}
    - { {{- $where }}, resources: [{{ $kind.plural }}], operations: [CREATE{{ if $watch.updates }}, UPDATE{{ end }}]}
    {{- range $kind.subresources }}
    - { {{- $where }}, resources: [{{ $kind.plural }}/{{ . }}], operations: [UPDATE]}
    {{- end }}
    {{- end }}
  {{- with .reads }}
  contextAwareResources:
    {{- range $kindName, $_ := . }}
    - {apiVersion: {{ (get $plan.kinds $kindName).apiVersion }}, kind: {{ $kindName }}}
    {{- end }}
  {{- end }}
  {{- with include "pki-contract.namespaceRequirements" $ | trim }}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      {{- nindent 6 . }}
  {{- end }}
  {{- with include "pki-contract.conditions" (dict "watches" .watches "plan" $plan "contract" $contract) | trim }}
  matchConditions:
    {{- nindent 4 . }}
  {{- end }}
{{- end }}
{{- end }}
