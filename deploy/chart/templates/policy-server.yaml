{{- with .Values.policyServer.dedicated }}
{{- if .enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $.Release.Name }}
  namespace: {{ quote $.Values.kubewardenNamespace }}
---
apiVersion: policies.kubewarden.io/v1
kind: PolicyServer
metadata:
  name: {{ $.Release.Name }}
spec:
  image: {{ required "policyServer.dedicated.image: give the policy-server image" .image | quote }}
  replicas: {{ .replicas }}
  serviceAccountName: {{ $.Release.Name }}
  # Kubewarden makes a PodDisruptionBudget of this.
  maxUnavailable: 1
  {{- range $field, $value := pick . "imagePullSecret" "sourceAuthorities" "insecureSources" "verificationConfig"
    "requests" "limits" "affinity" "tolerations" "priorityClassName" }}
  {{- if $value }}
  {{ $field }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
