{{- $plan := .Files.Get "plan.yaml" | fromYaml }}
{{- $derived := include "pki-contract.policies" . | fromJson }}

{{- $lookups := dict }}
{{- range $kindName, $read := $derived.reads }}
  {{- $verbs := ternary (list "get" "list" "watch") (list "get") (not (empty $read.lists)) }}
  {{- $_ := set $lookups $kindName (dict "verbs" $verbs "names" (without $read.names "*")) }}
{{- end }}

{{- $audit := dict }}
{{- if ne .Values.auditScanner.enabled false }}
  {{- range omit $derived.policies "labeller" }}
    {{- range $kindName, $watch := .watches }}
      {{- if and $watch.isServed (has "CREATE" $watch.operations) (or (ne $kindName "Secret") $.Values.auditScanner.listSecrets) }}
        {{- $_ := set $audit $kindName (dict "verbs" (list "list")) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- range list
  (dict "name" "lookups" "account" (include "pki-contract.serverAccount" .) "rights" $lookups)
  (dict "name" "audit-scanner" "account" .Values.auditScanner.serviceAccount "rights" $audit) }}
{{- if .rights }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Release.Name }}-{{ .name }}
rules:
  {{- range $kindName, $right := .rights }}
  {{- $kind := get $plan.kinds $kindName }}
  - apiGroups: [{{ quote $kind.group }}]
    resources: [{{ $kind.plural }}]
    verbs: {{ toJson $right.verbs }}
    {{- with $right.names }}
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
  - {kind: ServiceAccount, name: {{ quote .account }}, namespace: {{ quote $.Values.kubewardenNamespace }}}
{{- end }}
{{- end }}
