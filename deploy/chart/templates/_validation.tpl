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
