{{/*
A policy's matchConditions. A write is sent only if all of them hold. An error in one counts as a
failure of the webhook, so each copes with absent fields and bounds its own cost.
*/}}
{{- define "pki-contract.conditions" -}}
{{- if hasKey .watches "Secret" -}}
{{ include "pki-contract.secretConditions" .contract }}
{{- end -}}
{{- $kindsByCondition := dict -}}
{{- range $name, $watch := .watches -}}
  {{- $any := list -}}
  {{- range $watch.needs -}}
    {{- $any = append $any (include "pki-contract.concerns" (dict "need" . "kind" (get $.plan.kinds $name) "plan" $.plan "contract" $.contract)) -}}
  {{- end -}}
  {{- if not (has "true" $any) -}}
    {{- $condition := join "\n|| " $any -}}
    {{- $_ := set $kindsByCondition $condition (append (get $kindsByCondition $condition | default list) $name) -}}
  {{- end -}}
{{- end -}}
{{- range $condition, $names := $kindsByCondition }}
- name: skip-unrelated-{{ (get $.plan.kinds (first $names)).plural }}{{ if rest $names }}-and-others{{ end }}
  expression: |-
    !(request.kind.kind in {{ toJson $names }})
    || {{ $condition | indent 4 | trim }}
{{- end -}}
{{- end -}}

{{/* An object of `kind` can concern a check that has `need`. */}}
{{- define "pki-contract.concerns" -}}
{{- $selections := get .contract.needs .need -}}
{{- if not .kind.isNamespaced -}}
  true
{{- else if eq .need "IssuerLimits" -}}
  {{- include "pki-contract.isLimited" .contract -}}
{{- else if and (eq .need "Custody") .kind.podSpec -}}
  {{- include "pki-contract.namesGuardedSecret" (dict "selections" $selections "kinds" .plan.kinds) -}}
{{- else if eq .need "Custody" -}}
  {{- include "pki-contract.namespaceFits" $selections -}}
{{- else -}}
  {{- include "pki-contract.objectFits" $selections -}}
{{- end -}}
{{- end -}}

{{/*
A CertificateRequest is not from a trusted requester, and a limit or an edge engine may apply to it.
`issuer` is as the module writes it. One that is too long to match is left for the module to refuse.
*/}}
{{- define "pki-contract.isLimited" -}}
{{- $values := dict "namespaces" "request.namespace" "users" "request.userInfo.?username.orValue('')" "issuers" "issuer" -}}
!({{ include "pki-contract.fits" (dict "selections" .requesters "values" $values) | indent 4 | trim }})
  && [object.?spec.?issuerRef.orValue({})].map(ref,
      (ref.?kind.orValue('') == '' ? 'Issuer' : string(ref.kind))
      + (ref.?kind.orValue('') in ['', 'Issuer', 'ClusterIssuer'] && !(ref.?group.orValue('') in ['', 'cert-manager.io']) ? '.' + ref.group : '')
      + '/' + ref.?name.orValue('')
    ).exists(issuer, size(issuer) > 1024
      ? {{ include "pki-contract.namespaceFits" .needs.IssuerLimits | indent 8 | trim }}
      : {{ include "pki-contract.fits" (dict "selections" .needs.IssuerLimits "values" $values) | indent 8 | trim }})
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
{{- $kindsByPath := dict -}}
{{- range $name, $kind := .kinds -}}
  {{- with $kind.podSpec }}{{ $_ := set $kindsByPath . (append (get $kindsByPath . | default list) $name) }}{{ end -}}
{{- end -}}
({{ include "pki-contract.namespaceFits" .selections | indent 4 | trim }})
  && [
    {{- range $path, $names := $kindsByPath }}
    request.kind.kind in {{ toJson $names }} ? dyn(object.?{{ replace "." ".?" $path }}.orValue({})) :
    {{- end }}
    dyn({})
  ].exists(pod, [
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

{{/* Every Secret is sent, but for these two sorts. */}}
{{- define "pki-contract.secretConditions" -}}
- name: skip-helm-releases
  expression: |-
    request.kind.kind != 'Secret' || object.?type.orValue('') != 'helm.sh/release.v1'
    || !object.metadata.?name.orValue('').startsWith('sh.helm.release.v1.')
    || {{ include "pki-contract.objectFits" (concat .handedOut .marked) | indent 4 | trim }}
# policy-server refuses a request over 2 MiB, and an UPDATE carries the object twice. Such an update
# is sent, and so fails, only if the Secret is handed out and something that matters changes.
- name: skip-updates-too-large-to-send
  expression: |-
    request.kind.kind != 'Secret' || oldObject == null
    || [object, oldObject].map(s, size(s.?data.orValue({})) + size(s.metadata.?annotations.orValue({}))).sum() <= 10000
      && [object, oldObject].map(s,
        // No less than its bytes in a request. Each key is in managedFields too.
        s.?data.orValue({}).map(k, (s.data[k] == null ? 0 : size(s.data[k])) + 2 * size(k) + 20).sum()
        + s.metadata.?annotations.orValue({}).map(k, 2 * size(s.metadata.annotations[k]) + 2 * size(k) + 20).sum()
      ).sum() < 2000000
    {{- range $optIn := .optIns }}
    {{- range compact (list .annotation .namespaces .selector) | uniq }}
    || object.metadata.?annotations[?{{ toJson $optIn.annotation }}].hasValue()
      && object.metadata.?annotations[?{{ toJson . }}] != oldObject.metadata.?annotations[?{{ toJson . }}]
    {{- end }}
    {{- end }}
    || (object.?data != oldObject.?data || object.metadata.?labels != oldObject.metadata.?labels
      || object.metadata.?annotations != oldObject.metadata.?annotations)
      && ({{ include "pki-contract.objectFits" .handedOut | indent 8 | trim }})
{{- end -}}

{{/* The matchExpressions of every policy's namespaceSelector. */}}
{{- define "pki-contract.namespaceRequirements" -}}
{{- with include "pki-contract.excludedNamespaces" . | fromJsonArray }}
- {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }}}
{{- end }}
{{- with .Values.scope.optOutLabel }}
- {key: {{ splitList "=" . | first | toJson }}, operator: NotIn, values: [{{ splitList "=" . | last | toJson }}]}
{{- end }}
{{- range .Values.scope.matchExpressions }}
- {{ toJson . }}
{{- end }}
{{- end -}}
