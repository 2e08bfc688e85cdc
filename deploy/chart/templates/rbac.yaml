{{- $grants := list }}
{{- with (include "pki-contract.contract" . | fromJson).reads }}
{{- $account := ternary $.Release.Name $.Values.policyServer.serviceAccount $.Values.policyServer.dedicated.enabled }}
{{- $grants = append $grants (dict "name" "lookups" "account" $account "reads" .) }}
{{- end }}
{{- if .Values.auditScanner.listSecrets }}
{{- $secrets := dict "group" "" "kind" "Secret" "verbs" (list "list") }}
{{- $grants = append $grants (dict "name" "audit" "account" .Values.auditScanner.serviceAccount "reads" (list $secrets)) }}
{{- end }}
{{- range $grants }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Release.Name }}-{{ .name }}
rules:
  {{- range .reads }}
  - apiGroups: [{{ quote .group }}]
    resources: [{{ lower .kind }}s]
    verbs: {{ toJson .verbs }}
    {{- with .names }}
    resourceNames: {{ toJson . }}
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $.Release.Name }}-{{ .name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $.Release.Name }}-{{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .account }}, namespace: {{ $.Values.kubewardenNamespace }}}
{{- end }}
