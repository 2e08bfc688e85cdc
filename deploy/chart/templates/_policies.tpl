{{/*
Which of plan.yaml's checks the settings call for, as JSON. `policies` gives each policy's watched kinds
and its look-ups. `unwatched` has the kinds that were left out because the cluster lacks them.
*/}}
{{- define "pki-contract.policies" -}}
{{- $plan := .Files.Get "plan.yaml" | fromYaml -}}
{{- $contract := include "pki-contract.contract" . | fromJson -}}
{{- $settings := .Values.settings | default dict -}}
{{- $actions := $settings.rules | default dict -}}

{{- /* Without a cluster to ask, as in `helm template`, Helm knows of no custom kind. */ -}}
{{- $served := dict -}}
{{- range $name, $kind := $plan.kinds -}}
  {{- $_ := set $served $name (or (not $kind.isCustom) ($.Capabilities.APIVersions.Has (printf "%s/%s" $kind.apiVersion $name))) -}}
{{- end -}}

{{- $policies := dict -}}
{{- range list "labeller" "gate" "guard" }}{{ $_ := set $policies . (dict "watches" dict "lookups" list) }}{{ end -}}
{{- range $policy := list $policies.labeller $policies.gate -}}
  {{- range $name := $plan.labelled -}}
    {{- $_ := set $policy.watches $name (dict "needs" (list "Nothing") "operations" (list "CREATE" "UPDATE") "isServed" (get $served $name)) -}}
  {{- end -}}
{{- end -}}

{{- $unwatched := list -}}
{{- range $check := $plan.checks -}}
  {{- $isOn := false -}}
  {{- $quarantines := false -}}
  {{- range .rules -}}
    {{- /* YAML 1.1 reads a bare `off` as false. */ -}}
    {{- $action := get $actions . | toString -}}
    {{- if not (has $action (list "off" "false")) }}{{ $isOn = true }}{{ end -}}
    {{- if eq $action "quarantine" }}{{ $quarantines = true }}{{ end -}}
  {{- end -}}
  {{- $looksUp := ternary .looksUpByDefault $settings.lookups (kindIs "invalid" $settings.lookups) -}}
  {{- if and (get $contract.needs .needs) (or $looksUp (not .onlyWithLookups)) -}}
    {{- $lookups := ternary .lookups list $looksUp -}}
    {{- if or $quarantines (and .guardsStamps $contract.hasStamps) -}}
      {{- $_ := set $policies.labeller "lookups" (concat $policies.labeller.lookups $lookups) -}}
    {{- end -}}
    {{- $policy := get $policies .policy -}}
    {{- range $name := ternary .kinds list $isOn -}}
      {{- if and (get $plan.kinds $name).isOnlyForLookups (not (get $served $name)) -}}
        {{- /* Its look-ups would give policy-server rights that nothing uses. */ -}}
        {{- $unwatched = append $unwatched $name -}}
      {{- else -}}
        {{- $watch := get $policy.watches $name | default (dict "needs" list "operations" list "isServed" (get $served $name)) -}}
        {{- $_ := set $watch "needs" (append $watch.needs $check.needs | uniq) -}}
        {{- $_ := set $watch "operations" (concat $watch.operations $check.operations | uniq | sortAlpha) -}}
        {{- $_ := set $policy.watches $name $watch -}}
        {{- $_ := set $policy "lookups" (concat $policy.lookups $lookups) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $allLookups := list -}}
{{- range $policy := $policies -}}
  {{- $allLookups = concat $allLookups .lookups -}}
  {{- $_ := set $policy "reads" (include "pki-contract.reads" (dict "lookups" .lookups "entries" $contract.entries) | fromJson) -}}
{{- end -}}
{{- $reads := include "pki-contract.reads" (dict "lookups" $allLookups "entries" $contract.entries) | fromJson -}}
{{- dict "policies" $policies "reads" $reads "unwatched" (uniq $unwatched) | toJson -}}
{{- end -}}

{{/* The least rights that serve `lookups`, as JSON: for each kind, whether it is listed, and its names or "*". */}}
{{- define "pki-contract.reads" -}}
{{- $reads := dict -}}
{{- range $lookup := .lookups -}}
  {{- $names := list "*" -}}
  {{- if .namedBy -}}
    {{- $names = list -}}
    {{- range $.entries -}}
      {{- with get . $lookup.namedBy }}{{ $names = concat $names (ternary (list .) . (kindIs "string" .)) }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- if $names -}}
    {{- $before := get $reads .kind | default (dict "names" list) -}}
    {{- $names = concat $before.names $names | uniq | sortAlpha -}}
    {{- /* RBAC has no globs. */ -}}
    {{- $names = ternary (list "*") $names (contains "*" (join "" $names)) -}}
    {{- $_ := set $reads .kind (dict "names" $names "lists" (or $before.lists .lists)) -}}
  {{- end -}}
{{- end -}}
{{- toJson $reads -}}
{{- end -}}

{{/* The namespaces that are left out by name, as JSON. */}}
{{- define "pki-contract.excludedNamespaces" -}}
{{- $scope := .Values.scope -}}
{{- concat (ternary list (list "kube-system") (eq $scope.includeKubeSystem true)) ($scope.excludedNamespaces | default list) | uniq | toJson -}}
{{- end -}}

{{/* The PolicyServer that runs the policies. */}}
{{- define "pki-contract.server" -}}
{{- ternary .Release.Name .Values.policyServer.name .Values.policyServer.dedicated.enabled -}}
{{- end -}}

{{/* The ServiceAccount that makes the look-ups. */}}
{{- define "pki-contract.serverAccount" -}}
{{- ternary .Release.Name .Values.policyServer.serviceAccount .Values.policyServer.dedicated.enabled -}}
{{- end -}}
