{{/* An object of `kind` can concern a check of the guard that has `need`. */}}
{{- define "pki-contract.concernsGuard" -}}
{{- $selections := get .contract.needs .need -}}
{{- if eq .kindName "Secret" -}}
  {{- include "pki-contract.isCaDeletion" . -}}
{{- else if eq .kindName "ConfigMap" -}}
  {{- include "pki-contract.showsPem" . -}}
{{- else if not .kind.podSpec -}}
  {{- include "pki-contract.concerns" . -}}
{{- else if eq .need "IssuerLimits" -}}
  {{- include "pki-contract.hasCertificateVolume" (dict "selections" $selections "kinds" .plan.kinds "driver" .plan.csiDriver) -}}
{{- else -}}
  {{- include "pki-contract.namesGuardedSecret" (dict "selections" $selections "kinds" .plan.kinds) -}}
{{- end -}}
{{- end -}}

{{/* The control plane does not write it, and no controller has marked `object` as a copy that it generates. */}}
{{- define "pki-contract.isOwnWrite" -}}
!{{ include "pki-contract.globs" (dict "value" "request.userInfo.?username.orValue('')" "globs" .plan.controlPlane) }}
  {{- range .plan.generatedLabels }}
  && !{{ $.object }}.metadata.?labels[?{{ toJson . }}].hasValue()
  {{- end }}
{{- end -}}

{{/* The Secret that goes is guarded, or the labeller has found it to be a CA. A DELETE has only `oldObject`. */}}
{{- define "pki-contract.isCaDeletion" -}}
{{- $values := dict "namespaces" "request.namespace" "names" "oldObject.metadata.name" -}}
{{ include "pki-contract.isOwnWrite" (dict "plan" .plan "object" "oldObject") }}
  && (
    {{- range $key, $value := .plan.caLabels }}
    oldObject.metadata.?labels[?{{ toJson $key }}] == optional.of(dyn({{ toJson $value }})) ||
    {{- end }}
    {{ include "pki-contract.fits" (dict "selections" .contract.needs.Custody "values" $values) | indent 4 | trim }})
{{- end -}}

{{/*
A ConfigMap shows or showed a PEM header, plain or in base64. One with too many fields to look through is
sent unread. One that goes to the gate is judged there by every rule, and would get each warning twice.
*/}}
{{- define "pki-contract.showsPem" -}}
{{ include "pki-contract.isOwnWrite" (dict "plan" .plan "object" "object") }}
  {{- range (.policies.gate.watches.ConfigMap | default dict).needs }}
  && !({{ include "pki-contract.objectFits" (get $.contract.needs .) | indent 4 | trim }})
  {{- end }}
  && [object, oldObject].exists(stored, stored != null
    && [stored.?data.orValue({}), stored.?binaryData.orValue({})].exists(fields, size(fields) > 2000
      || fields.exists(key, fields[key] != null
        && (string(fields[key]).contains('-----BEGIN') || string(fields[key]).contains('LS0tLS1CRU')))))
{{- end -}}

{{/* A list that holds the spec of a Pod or of a template, for `.exists(pod, ...)`. */}}
{{- define "pki-contract.podSpec" -}}
{{- $kindsByPath := dict -}}
{{- range $name, $kind := . -}}
  {{- with $kind.podSpec }}{{ $_ := set $kindsByPath . (append (get $kindsByPath . | default list) $name) }}{{ end -}}
{{- end -}}
[
    {{- range $path, $names := $kindsByPath }}
    request.kind.kind in {{ toJson $names }} ? dyn(object.?{{ replace "." ".?" $path }}.orValue({})) :
    {{- end }}
    dyn({})
  ]
{{- end -}}

{{/* A Pod or a template asks cert-manager's CSI driver for a certificate, in a namespace that has limits. */}}
{{- define "pki-contract.hasCertificateVolume" -}}
({{ include "pki-contract.namespaceFits" .selections | indent 4 | trim }})
  && {{ include "pki-contract.podSpec" .kinds }}.exists(pod, size(pod.?volumes.orValue([])) > 500
    || pod.?volumes.orValue([]).exists(v, v.?csi.?driver == optional.of(dyn({{ toJson .driver }}))))
{{- end -}}

{{/*
A Pod or a template names a Secret of a `custody` item. The guard fails open, so one with too many
names to look through within CEL's cost limit of a million is sent unread. `[x].exists(name, ...)` is
how this CEL gives a value a name.
*/}}
{{- define "pki-contract.namesGuardedSecret" -}}
{{- $isGuarded := include "pki-contract.fits" (dict "selections" .selections "values" (dict "namespaces" "request.namespace" "names" "name")) -}}
{{- /* A pattern costs a quarter of its length for every ten characters of a name: 7 times its length for the longest. */ -}}
{{- $mostNames := div 500000 (mul 7 (len $isGuarded)) -}}
({{ include "pki-contract.namespaceFits" .selections | indent 4 | trim }})
  && {{ include "pki-contract.podSpec" .kinds }}.exists(pod, [
    pod.?containers.orValue([]) + pod.?initContainers.orValue([]) + pod.?ephemeralContainers.orValue([])
  ].exists(containers, size(containers) + size(pod.?volumes.orValue([])) > 500 || [
    // The API server writes an empty `sources` as null.
    pod.?volumes.orValue([]).map(v, dyn(v.?projected.?sources.orValue([]))).filter(sources, sources != null)
  ].exists(projections,
    containers.map(c, size(c.?env.orValue([])) + size(c.?envFrom.orValue([]))).sum()
      + projections.map(sources, size(sources)).sum() > 3000
    || [
      containers.map(c, c.?env.orValue([]).map(e, e.?valueFrom.?secretKeyRef.hasValue(), e.valueFrom.secretKeyRef.name))
      + containers.map(c, c.?envFrom.orValue([]).map(e, has(e.secretRef), e.secretRef.name))
      + projections.map(sources, sources.map(s, has(s.secret), s.secret.name))
      + [pod.?volumes.orValue([]).map(v, has(v.secret), v.secret.secretName)]
    ].exists(lists,
      lists.map(names, size(names)).sum() > {{ $mostNames }}
      || lists.exists(names, names.map(name, string(name)).exists(name, size(name) <= 253 && (
        {{ $isGuarded | indent 8 | trim }})))))))
{{- end -}}
