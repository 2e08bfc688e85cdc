{{/*
What the module would refuse and values.schema.json cannot, since it compares two values. Settings that
the module refuses keep policy-server from starting, with every other policy on it.
*/}}
{{- define "pki-contract.validate" -}}
{{- if gt (int .Values.timeoutEvalSeconds) (int .Values.timeoutSeconds) -}}
  {{- fail "timeoutEvalSeconds: is above timeoutSeconds" -}}
{{- end -}}
{{- $settings := .Values.settings | default dict -}}
{{- $now := now -}}
{{- $plan := .Files.Get "plan.yaml" | fromYaml -}}
{{- include "pki-contract.validateTerms" (dict "path" "settings" "value" (omit $settings "custody") "words" $plan.words) -}}
{{- include "pki-contract.validateCustody" $settings -}}

{{- /* The name goes into a container's name, and into a label's value after 25 other characters. */ -}}
{{- if and .Values.policyServer.dedicated.enabled (not (regexMatch "^[-a-z0-9]{1,38}$" .Release.Name)) -}}
  {{- fail "policyServer.dedicated: the server is named as the release, so give the release a name of at most 38 characters, with no dot" -}}
{{- end -}}

{{- /* Kubewarden keeps the settings of all of a server's policies in one ConfigMap, which holds 1 MiB. */ -}}
{{- if gt (len (toJson $settings)) 345000 -}}
  {{- fail (printf "settings: are %d bytes as JSON, and Kubewarden can store at most 345000 for three policies; fold similar items into one with globs" (len (toJson $settings))) -}}
{{- end -}}

{{- range $at, $limit := $settings.certificates -}}
  {{- $path := printf "settings.certificates[%d].allow" $at -}}
  {{- with .allow -}}
    {{- if and .minDuration .maxDuration -}}
      {{- if ($now | mustDateModify .minDuration).After ($now | mustDateModify .maxDuration) -}}
        {{- fail (printf "%s.minDuration: is above maxDuration" $path) -}}
      {{- end -}}
    {{- end -}}
    {{- range $key, $sizes := .keys -}}
      {{- if and (not (kindIs "invalid" .maxSize)) (gt (int .minSize) (int .maxSize)) -}}
        {{- fail (printf "%s.keys[%d].minSize: is above maxSize" $path $key) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- range $at, $engine := $settings.engines -}}
  {{- range $number, $entry := .secrets -}}
    {{- $signers := ternary (list .signedBy) (.signedBy | default list) (kindIs "string" .signedBy) -}}
    {{- range $signer := append $signers .signerConfigMap | compact -}}
      {{- range $entry.match.names | default ($engine.match | default dict).names | default (list "") -}}
        {{- if and (not (hasPrefix "!" .)) (lt (len (splitList "*" .)) (len (splitList "*" $signer))) -}}
          {{- fail (printf "settings.engines[%d].secrets[%d].signedBy: each `*` needs a `*` in every glob of match.names to stand for" $at $number) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Anywhere under `value`: a glob that fits none of its field's `words`, or a duration too long for Go. */}}
{{- define "pki-contract.validateTerms" -}}
{{- if or (kindIs "map" .value) (kindIs "slice" .value) -}}
  {{- range $key, $value := .value -}}
    {{- $field := toString $key -}}
    {{- $path := printf (ternary "%s.%s" "%s[%s]" (kindIs "string" $key)) $.path $field -}}
    {{- if hasKey $.words $field -}}
      {{- range $glob := $value -}}
        {{- if not (regexMatch (printf "(?m)^%s$" (include "pki-contract.pattern" (regexReplaceAll "^!+" $glob ""))) (get $.words $field | join "\n")) -}}
          {{- fail (printf "%s: %s fits none of %s" $path $glob (get $.words $field | join ", ")) -}}
        {{- end -}}
      {{- end -}}
    {{- else if and (has $field (list "minDuration" "maxDuration" "renewBefore")) (kindIs "string" $value) -}}
      {{- /* `dateModify` leaves a date as it is if it cannot read the duration. */ -}}
      {{- $now := now -}}
      {{- if and (not (hasSuffix "%" $value)) (($now | dateModify (printf "%s1ns" $value)).Equal $now) -}}
        {{- fail (printf "%s: is over 292 years, the longest duration" $path) -}}
      {{- end -}}
    {{- else if not (has $field (list "labels" "annotations" "optOutLabels")) -}}
      {{- include "pki-contract.validateTerms" (dict "path" $path "value" $value "words" $.words) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* The module loads a `custody` item that can match nothing, and would then guard nothing in silence. */}}
{{- define "pki-contract.validateCustody" -}}
{{- $label := "[a-z0-9]([-a-z0-9]*[a-z0-9])?" -}}
{{- $shapes := dict
  "namespaces" (dict "pattern" $label "longest" 63 "text" "a namespace, which has only lower-case letters, digits and -")
  "names" (dict "pattern" (printf `%[1]s(\.%[1]s)*` $label) "longest" 253 "text" "a Secret, which has only lower-case letters, digits, - and dots, and no namespace") -}}
{{- range $at, $item := .custody -}}
  {{- range $field, $shape := $shapes -}}
    {{- $path := printf "settings.custody[%d].%s" $at $field -}}
    {{- $left := list -}}
    {{- $exclusions := list -}}
    {{- range get $item $field -}}
      {{- if hasPrefix "!" . }}{{ $exclusions = append $exclusions (include "pki-contract.pattern" .) }}{{ end -}}
    {{- end -}}
    {{- range get $item $field -}}
      {{- if not (hasPrefix "!" .) -}}
        {{- if or (not (regexMatch (printf "^%s$" $shape.pattern) (replace "*" "a" .))) (gt (len (replace "*" "" .)) $shape.longest) -}}
          {{- fail (printf "%s: %q cannot be the name of %s" $path . $shape.text) -}}
        {{- end -}}
        {{- if not (regexMatch (printf "^(%s)$" (join "|" $exclusions)) .) }}{{ $left = append $left . }}{{ end -}}
      {{- end -}}
    {{- end -}}
    {{- if not $left }}{{ fail (printf "%s: its exclusions leave nothing to guard" $path) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end -}}
