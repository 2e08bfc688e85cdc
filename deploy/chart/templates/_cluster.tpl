{{/*
What only the cluster can tell is wrong. Helm renders before it changes anything, so a refusal here leaves
the release as it was. `lookup` finds nothing in `helm template`, which therefore always renders.
*/}}
{{- define "pki-contract.validateOnCluster" -}}
{{- $plan := .Files.Get "plan.yaml" | fromYaml -}}
{{- $api := "policies.kubewarden.io/v1" -}}
{{- $server := include "pki-contract.server" . -}}
{{- $keepValues := "`helm upgrade` with --set or -f drops every value that is not given again, so pass your whole values file, or add --reset-then-reuse-values" -}}

{{- if .Capabilities.APIVersions.Has (printf "%s/ClusterAdmissionPolicy" $api) -}}
  {{- if and (hasPrefix "registry://registry.example/pki-contract:" .Values.module) (lookup "v1" "Namespace" "" "kube-system") -}}
    {{- fail (printf "module: is the placeholder, with which policy-server cannot start. %s" (ternary $keepValues "Set it to where `make push` put the module" .Release.IsUpgrade)) -}}
  {{- end -}}

  {{- $switches := list "phase" "warnOnly" "rules" "lookups" -}}
  {{- range list "labeller" "gate" "guard" -}}
    {{- with (lookup $api "ClusterAdmissionPolicy" "" (printf "%s-%s" $.Release.Name .)).spec -}}
      {{- if ne .policyServer $server -}}
        {{- fail (printf "policyServer: the policies run on the server %s, and Kubewarden lets none move to %s. Uninstall this release, and install it again" .policyServer $server) -}}
      {{- end -}}
      {{- $terms := keys (.settings | default dict) -}}
      {{- $newTerms := keys ($.Values.settings | default dict) -}}
      {{- range $switches }}{{ $terms = without $terms . }}{{ $newTerms = without $newTerms . }}{{ end -}}
      {{- if and $terms (not $newTerms) -}}
        {{- fail (printf "settings: this would drop the installed contract (%s). %s. To go back to the default contract, set settings.presets to %s" (sortAlpha $terms | join ", ") $keepValues (toJson $plan.defaultPresets)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* An older policy-server refuses the module, and then starts for no other policy either. */ -}}
{{- $image := .Values.policyServer.dedicated.image -}}
{{- if not .Values.policyServer.dedicated.enabled -}}
  {{- $image = "" -}}
  {{- if .Capabilities.APIVersions.Has (printf "%s/PolicyServer" $api) -}}
    {{- $image = lookup $api "PolicyServer" "" $server | dig "spec" "image" "" -}}
  {{- end -}}
{{- end -}}
{{- with regexFind `:v?1\.[0-9]+\.[0-9]+[^/]*$` $image | regexFind `1\.[0-9]+\.[0-9]+` -}}
  {{- if semverCompare (printf "<%s" $plan.minimumKubewardenVersion) . -}}
    {{- fail (printf "policyServer: the image %s is of Kubewarden %s, and the module needs %s or later" $image . $plan.minimumKubewardenVersion) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
