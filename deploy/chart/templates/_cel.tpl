{{/* CEL: `value` fits `globs`. */}}
{{- define "pki-contract.globs" -}}
{{- $patterns := dict "include" list "exclude" list -}}
{{- range .globs -}}
  {{- $side := ternary "exclude" "include" (hasPrefix "!" .) -}}
  {{- $_ := set $patterns $side (append (get $patterns $side) (trimPrefix "!" . | regexQuoteMeta | replace "\\*" ".*")) -}}
{{- end -}}
{{- printf "%s.matches(%s)" .value (printf "(?s)^(%s)$" (join "|" $patterns.include) | toJson) -}}
{{- with $patterns.exclude }}{{ printf " && !%s.matches(%s)" $.value (printf "^(%s)$" (join "|" .) | toJson) }}{{ end -}}
{{- end -}}

{{/*
CEL: the object may fit one of a list of matches. What CEL cannot tell (roles, issuers, a label's
excluded value) is taken to fit, so an object is sent to the policy too often rather than too seldom.
*/}}
{{- define "pki-contract.matches" -}}
{{- $any := list -}}
{{- range $match := . -}}
  {{- $all := list -}}
  {{- range $field, $value := dict "namespaces" "request.namespace" "names" "object.metadata.?name.orValue('')" "types" "object.?type.orValue('')" -}}
    {{- with get $match $field }}{{ $all = append $all (include "pki-contract.globs" (dict "value" $value "globs" .)) }}{{ end -}}
  {{- end -}}
  {{- range $field := list "labels" "annotations" -}}
    {{- range $key, $glob := get $match $field | default dict -}}
      {{- $value := printf "object.metadata.?%s[?%s]" $field (toJson $key) -}}
      {{- if or (contains "*" $glob) (hasPrefix "!" $glob) -}}
        {{- $all = append $all (printf "%s.hasValue()" $value) -}}
      {{- else -}}
        {{- $all = append $all (printf "%s == optional.of(dyn(%s))" $value (toJson $glob)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $any = append $any (join " && " $all | default "true") -}}
{{- end -}}
{{- join "\n|| " $any | default "false" -}}
{{- end -}}

{{/* CEL: no less than the bytes that a Secret takes in a request. Each key is in managedFields too. */}}
{{- define "pki-contract.size" -}}
{{ . }}.?data.orValue({}).map(k, size({{ . }}.data[k]) + 2 * size(k) + 20).sum()
  + {{ . }}.metadata.?annotations.orValue({}).map(k, 2 * size({{ . }}.metadata.annotations[k])).sum()
{{- end -}}

{{- define "pki-contract.conditions" -}}
{{- $keyless := include "pki-contract.matches" .keyless -}}
- name: skip-helm-releases
  expression: |-
    request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
    || {{ $keyless | indent 4 | trim }}
# policy-server refuses a request over 2 MiB, and an UPDATE carries the object twice. Such an update
# is sent, and so fails, only if the Secret is handed out and something that matters changes.
- name: skip-updates-too-large-to-send
  expression: |-
    request.kind.kind != 'Secret' || oldObject == null
    || size(object.?data.orValue({})) + size(oldObject.?data.orValue({})) <= 10000
      && {{ include "pki-contract.size" "object" | indent 6 | trim }}
        + {{ include "pki-contract.size" "oldObject" | indent 6 | trim }} < 2000000
    {{- range $optIn := .optIns }}
    {{- range compact (list .annotation .namespaces .selector) | uniq }}
    || object.metadata.?annotations[?{{ toJson $optIn.annotation }}].hasValue()
      && object.metadata.?annotations[?{{ toJson . }}] != oldObject.metadata.?annotations[?{{ toJson . }}]
    {{- end }}
    {{- end }}
    || (object.?data != oldObject.?data || object.metadata.?labels != oldObject.metadata.?labels
      || object.metadata.?annotations != oldObject.metadata.?annotations)
      && ({{ $keyless | indent 8 | trim }})
{{- end -}}
