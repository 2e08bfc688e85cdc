{{- $contract := include "pki-contract.contract" . | fromJson }}
{{- $labelled := list (list "" "v1" "secrets") (list "cert-manager.io" "v1" "certificates") }}
{{- $judged := $labelled }}
{{- if $contract.configMaps }}{{ $judged = append $judged (list "" "v1" "configmaps") }}{{ end }}
{{- if $contract.tenantRoles }}{{ $judged = append $judged (list "rbac.authorization.k8s.io" "v1" "roles") }}{{ end }}
{{- $modules := dict
  "Alert" (list "notification.toolkit.fluxcd.io" "v1beta3" "alerts")
  "ApplicationDefinition" (list "cozystack.io" "v1alpha1" "applicationdefinitions")
  "Karmada" (list "operator.karmada.io" "v1alpha1" "karmadas")
  "SecretCopier" (list "secrets.educates.dev" "v1beta1" "secretcopiers") }}
{{- range $contract.kinds | default list | uniq }}{{ $judged = append $judged (get $modules . | required (printf "settings.kinds: unknown kind %s" .)) }}{{ end }}
{{- range $name := list "labeller" "gate" }}
{{- $isGate := eq $name "gate" }}
---
# {{ ternary "The gate sees the final object, and fails closed." "The labeller never denies, and fails open." $isGate }}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
spec:
  module: {{ required "module: give the module's URL" $.Values.module | quote }}
  policyServer: {{ ternary $.Release.Name $.Values.policyServer.name $.Values.policyServer.dedicated.enabled }}
  mode: protect
  mutating: {{ not $isGate }}
  failurePolicy: {{ ternary "Fail" "Ignore" $isGate }}
  backgroundAudit: {{ $isGate }}
  timeoutSeconds: {{ $.Values.timeoutSeconds }}
  settings:
    {{- set (deepCopy ($.Values.settings | default dict)) "phase" (ternary "validate" "mutate" $isGate) | toYaml | nindent 4 }}
  rules:
    {{- range ternary $judged $labelled $isGate }}
    - {apiGroups: [{{ index . 0 | quote }}], apiVersions: [{{ index . 1 }}], resources: [{{ index . 2 }}], operations: [CREATE, UPDATE]}
    {{- end }}
  {{- with $contract.reads }}
  contextAwareResources:
    {{- range . }}
    - {apiVersion: {{ printf "%s/%s" .group .version | trimPrefix "/" }}, kind: {{ .kind }}}
    {{- end }}
  {{- end }}
  # Kubewarden drops a cluster policy's matchLabels without a word.
  namespaceSelector:
    matchExpressions:
      {{- with $.Values.scope.excludedNamespaces }}
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }}}
      {{- end }}
      - {key: cozystack.io/system, operator: NotIn, values: ["true"]}
      {{- range $.Values.scope.matchExpressions }}
      - {{ toJson . }}
      {{- end }}
  matchConditions:
    {{- include "pki-contract.conditions" $contract | nindent 4 }}
    {{- range $kind, $matches := dict "ConfigMap" $contract.configMaps "Role" $contract.tenantRoles }}
    {{- if and $isGate $matches }}
    - name: skip-unknown-{{ lower $kind }}s
      expression: |-
        request.kind.kind != '{{ $kind }}'
        || {{ include "pki-contract.matches" $matches | indent 8 | trim }}
    {{- end }}
    {{- end }}
{{- end }}
