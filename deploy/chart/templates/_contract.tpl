{{/*
What the settings and their presets ask for, as JSON. Presets are in the settings' own schema, so
everything that the chart derives from a preset it derives from the user's engines too.
*/}}
{{- define "pki-contract.contract" -}}
{{- $settings := .Values.settings | default dict -}}
{{- $sources := list $settings -}}
{{- $entries := list -}}
{{- range ternary (list "cozystack") $settings.presets (kindIs "invalid" $settings.presets) -}}
  {{- $choice := ternary (dict "name" .) . (kindIs "string" .) -}}
  {{- $file := $.Files.Get (printf "presets/%s.yaml" $choice.name) | required (printf "settings.presets: unknown preset %s" $choice.name) -}}
  {{- $sources = append $sources (fromYaml $file) -}}
  {{- $entries = concat $entries ($choice.overrides | default list) -}}
{{- end -}}
{{- $all := dict "exposed" list "tenantRoles" list "kinds" list "optIns" list "engines" list -}}
{{- range $source := $sources -}}
  {{- range $key, $items := $all -}}
    {{- $_ := set $all $key (concat $items (get $source $key | default list)) -}}
  {{- end -}}
{{- end -}}
{{- $configMaps := list -}}
{{- $keyless := $all.exposed -}}
{{- range $engine := $all.engines -}}
  {{- $configMaps = concat $configMaps (.configMaps | default list) -}}
  {{- $entries = concat $entries (.secrets | default list) -}}
  {{- range .secrets -}}
    {{- if and (eq .role "trust-anchor") (not .match.exposed) -}}
      {{- $keyless = append $keyless (merge (deepCopy .match) ($engine.match | default dict)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $reads := list -}}
{{- if $settings.lookups -}}
  {{- $signers := dict "Secret" (ternary (list "*") list (has "Karmada" $all.kinds)) "ConfigMap" list -}}
  {{- range $entry := $entries -}}
    {{- range $kind, $term := dict "Secret" "signedBy" "ConfigMap" "signerConfigMap" -}}
      {{- with get $entry $term -}}
        {{- $_ := set $signers $kind (concat (get $signers $kind) (ternary (list .) . (kindIs "string" .))) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- range $kind, $names := $signers -}}
    {{- if $names -}}
      {{- $names = ternary list ($names | uniq | sortAlpha) (contains "*" (join "" $names)) -}}
      {{- $reads = append $reads (dict "group" "" "version" "v1" "kind" $kind "verbs" (list "get") "names" $names) -}}
    {{- end -}}
  {{- end -}}
  {{- if has "ApplicationDefinition" $all.kinds -}}
    {{- $reads = append $reads (dict "group" "cozystack.io" "version" "v1alpha1" "kind" "ApplicationDefinition" "verbs" (list "get" "list" "watch")) -}}
  {{- end -}}
  {{- if has "SecretCopier" $all.kinds -}}
    {{- $reads = append $reads (dict "group" "" "version" "v1" "kind" "Namespace" "verbs" (list "get")) -}}
    {{- range list "SecretCopier" "SecretExporter" "SecretImporter" -}}
      {{- $reads = append $reads (dict "group" "secrets.educates.dev" "version" "v1beta1" "kind" . "verbs" (list "get")) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- dict "keyless" $keyless "configMaps" $configMaps "tenantRoles" $all.tenantRoles "kinds" $all.kinds "optIns" $all.optIns "reads" $reads | toJson -}}
{{- end -}}
