{{/*
Matches, written as CEL. What CEL cannot tell is taken to fit, so an object is sent to the policy too
often rather than too seldom. `make test-scope` holds this file to the module.
*/}}

{{/* A glob as a regular expression. */}}
{{- define "pki-contract.pattern" -}}
{{- trimPrefix "!" . | regexQuoteMeta | replace "\\*" ".*" -}}
{{- end -}}

{{/* The same for an issuer's KIND/NAME, in any case. A glob with no kind also fits the name alone. */}}
{{- define "pki-contract.issuerPattern" -}}
{{- $pattern := lower . | replace ".cert-manager.io/" "/" | include "pki-contract.pattern" -}}
{{- if contains "/" . }}(?i:{{ $pattern }}){{ else }}[^/]*/(?i:{{ $pattern }})|{{ include "pki-contract.pattern" . }}{{ end -}}
{{- end -}}

{{/* `value` fits `globs`. */}}
{{- define "pki-contract.globs" -}}
{{- $patterns := dict "include" list "exclude" list -}}
{{- range .globs -}}
  {{- $side := ternary "exclude" "include" (hasPrefix "!" .) -}}
  {{- $_ := set $patterns $side (append (get $patterns $side) (include (ternary "pki-contract.issuerPattern" "pki-contract.pattern" (eq $.value "issuer")) .)) -}}
{{- end -}}
{{- printf "%s.matches(%s)" .value (printf "(?s)^(%s)$" (join "|" $patterns.include) | toJson) -}}
{{- with $patterns.exclude }}{{ printf " && !%s.matches(%s)" $.value (printf "(?s)^(%s)$" (join "|" .) | toJson) }}{{ end -}}
{{- end -}}

{{/* The optional `value` of a label or an annotation fits `glob`. */}}
{{- define "pki-contract.pair" -}}
{{- if eq .glob "*" -}}
  {{- printf "%s.hasValue()" .value -}}
{{- else if or (contains "*" .glob) (hasPrefix "!" .glob) -}}
  {{- $fits := include "pki-contract.globs" (dict "value" "text" "globs" (ternary (list "*" .glob) (list .glob) (hasPrefix "!" .glob))) -}}
  {{- /* A pattern's cost grows with the text, and an expression that costs too much refuses the write. */ -}}
  {{- printf "%[1]s.hasValue() && [string(%[1]s.value())].exists(text, size(text) > 253 || %[2]s)" .value $fits -}}
{{- else -}}
  {{- printf "%s == optional.of(dyn(%s))" .value (toJson .glob) -}}
{{- end -}}
{{- end -}}

{{/*
One of `selections` may fit. `values` has the CEL for each list of globs that can be told. With
`ofObject`, labels, annotations and data keys are told too.
*/}}
{{- define "pki-contract.fits" -}}
{{- $exact := include "pki-contract.fitsExactly" . -}}
{{- /* An expression may have 100,000 characters, some hold three of these, and a longer pattern costs too much. */ -}}
{{- $longest := 20000 -}}
{{- if le (len $exact) $longest -}}
  {{- $exact -}}
{{- else -}}
  {{- /* Coarser: in each field the value fits some selection, though maybe not the same one in all. */ -}}
  {{- $all := list -}}
  {{- range $field, $value := .values -}}
    {{- $globs := dict -}}
    {{- range $.selections -}}
      {{- $narrowest := list "*" -}}
      {{- range . }}{{ $narrowest = get . $field | default $narrowest }}{{ end -}}
      {{- range $narrowest }}{{ if not (hasPrefix "!" .) }}{{ $_ := set $globs . true }}{{ end }}{{ end -}}
    {{- end -}}
    {{- $fits := include "pki-contract.globs" (dict "value" $value "globs" (keys $globs | sortAlpha)) -}}
    {{- if and (not (hasKey $globs "*")) (le (len (join "" (append $all $fits))) $longest) }}{{ $all = append $all $fits }}{{ end -}}
  {{- end -}}
  {{- join " && " $all | default "true" -}}
{{- end -}}
{{- end -}}

{{/* The same at any length. */}}
{{- define "pki-contract.fitsExactly" -}}
{{- $any := list -}}
{{- range .selections -}}
  {{- $all := list -}}
  {{- range $match := . -}}
    {{- range $field := list "namespaces" "names" "types" "issuers" "users" -}}
      {{- if and (get $match $field) (get $.values $field) -}}
        {{- $all = append $all (include "pki-contract.globs" (dict "value" (get $.values $field) "globs" (get $match $field))) -}}
      {{- end -}}
    {{- end -}}
    {{- if $.ofObject -}}
      {{- range $field := list "labels" "annotations" -}}
        {{- range $key, $glob := get $match $field | default dict -}}
          {{- $value := printf "object.metadata.?%s[?%s]" $field (toJson $key) -}}
          {{- $all = append $all (include "pki-contract.pair" (dict "value" $value "glob" $glob)) -}}
        {{- end -}}
      {{- end -}}
      {{- range $match.dataKeys -}}
        {{- $all = append $all (printf "(object.?data[?%[1]s].hasValue() || object.?binaryData[?%[1]s].hasValue())" (toJson .)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $any = append $any (join " && " $all | default "true") -}}
{{- end -}}
{{- ternary "true" (uniq $any | join "\n|| " | default "false") (has "true" $any) -}}
{{- end -}}

{{/* The object may fit one of these selections. */}}
{{- define "pki-contract.objectFits" -}}
{{- $values := dict "namespaces" "request.namespace" "names" "object.metadata.?name.orValue('')" "types" "object.?type.orValue('')" -}}
{{- include "pki-contract.fits" (dict "selections" . "values" $values "ofObject" true) -}}
{{- end -}}

{{/* One of these selections holds in the object's namespace. */}}
{{- define "pki-contract.namespaceFits" -}}
{{- include "pki-contract.fits" (dict "selections" . "values" (dict "namespaces" "request.namespace")) -}}
{{- end -}}
