{{/*
What the settings and their presets pick, as JSON. Presets are in the settings' own schema, so
everything that the chart derives from a preset it derives from the user's settings too.

A "selection" is a list of matches that must all fit, such as a preset's namespaces, an engine's match
and an entry's match. `needs` gives the selections of each need that plan.yaml names.
*/}}
{{- define "pki-contract.contract" -}}
{{- $plan := .Files.Get "plan.yaml" | fromYaml -}}
{{- $settings := .Values.settings | default dict -}}

{{- $sources := list (dict "terms" $settings "scope" dict) -}}
{{- $entries := list -}}
{{- range ternary $plan.defaultPresets $settings.presets (kindIs "invalid" $settings.presets) -}}
  {{- $choice := ternary (dict "name" .) . (kindIs "string" .) -}}
  {{- $file := $.Files.Get (printf "presets/%s.yaml" $choice.name) | required (printf "settings.presets: unknown preset %s" $choice.name) -}}
  {{- $sources = append $sources (dict "terms" (fromYaml $file) "scope" (pick $choice "namespaces")) -}}
  {{- $entries = concat $entries ($choice.overrides | default list) -}}
{{- end -}}

{{- $listed := dict -}}
{{- $bundles := list -}}
{{- $roles := list -}}
{{- $limits := list -}}
{{- $custody := list -}}
{{- $pinned := list -}}
{{- $handedOut := list -}}
{{- $marked := list -}}
{{- $optIns := list -}}
{{- $requesters := list (list (dict "users" $plan.trustedRequesters)) -}}
{{- $hasStamps := false -}}
{{- $optOutLabels := list -}}
{{- range $sources -}}
  {{- $scope := .scope -}}
  {{- range .terms.kinds -}}
    {{- $need := printf "Listed(%s)" . -}}
    {{- $_ := set $listed $need (append (get $listed $need | default list) (list $scope)) -}}
  {{- end -}}
  {{- range .terms.exposed }}{{ $handedOut = append $handedOut (list $scope .) }}{{ end -}}
  {{- range .terms.tenantRoles }}{{ $roles = append $roles (list $scope .) }}{{ end -}}
  {{- range .terms.certificates }}{{ $limits = append $limits (list $scope (.match | default dict)) }}{{ end -}}
  {{- range .terms.copies }}{{ $marked = append $marked (list $scope .match) }}{{ end -}}
  {{- range .terms.caSources }}{{ $marked = append $marked (list $scope .match) }}{{ end -}}
  {{- with .terms.trustedRequesters }}{{ $requesters = append $requesters (list $scope (dict "users" .)) }}{{ end -}}
  {{- if .terms.stamps }}{{ $hasStamps = true }}{{ end -}}
  {{- range $key, $value := .terms.optOutLabels }}{{ $optOutLabels = append $optOutLabels (printf "%s=%s" $key $value) }}{{ end -}}
  {{- range .terms.optIns -}}
    {{- $optIns = append $optIns . -}}
    {{- $marked = append $marked (list $scope (dict "annotations" (dict .annotation "*"))) -}}
  {{- end -}}
  {{- range .terms.custody -}}
    {{- $custody = append $custody (list $scope (pick . "namespaces" "names")) -}}
    {{- if .publicKeys }}{{ $pinned = list list }}{{ end -}}
  {{- end -}}
  {{- range $engine := .terms.engines -}}
    {{- $within := list $scope ($engine.match | default dict) -}}
    {{- range .configMaps }}{{ $bundles = append $bundles (append $within .) }}{{ end -}}
    {{- range .secrets -}}
      {{- $entries = append $entries . -}}
      {{- /* An anchor that must be exposed to be one is covered by the `exposed` items. */ -}}
      {{- if and (eq .role "trust-anchor") (not .match.exposed) (not (last $within).exposed) -}}
        {{- $handedOut = append $handedOut (append $within .match) -}}
      {{- end -}}
      {{- if and (eq ($engine.tier | default "") "edge") (or .match.issuers (last $within).issuers) -}}
        {{- $limits = append $limits (append $within .match) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- if kindIs "string" .Values.scope.optOutLabel }}{{ $optOutLabels = compact (list .Values.scope.optOutLabel) }}{{ end -}}

{{- $needs := dict "Nothing" (list list) "TrustBundles" $bundles "TenantRoles" $roles "IssuerLimits" $limits "Custody" $custody "PublicKeys" $pinned -}}
{{- dict "needs" (merge $needs $listed) "handedOut" $handedOut "marked" $marked "optIns" $optIns "requesters" $requesters "entries" $entries "hasStamps" $hasStamps "optOutLabels" (uniq $optOutLabels) | toJson -}}
{{- end -}}
