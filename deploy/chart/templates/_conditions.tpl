{{/*
A policy's matchConditions. A write is sent only if all of them hold. An error in one counts as a
failure of the webhook, so each copes with absent fields and bounds its own cost.
*/}}
{{- define "pki-contract.conditions" -}}
{{- if ne .policy "guard" -}}
{{ include "pki-contract.secretConditions" .contract }}
{{- end -}}
{{- $kindsByCondition := dict -}}
{{- range $name, $watch := (get .policies .policy).watches -}}
  {{- $any := list -}}
  {{- range $watch.needs -}}
    {{- $asked := merge (dict "need" . "kindName" $name "kind" (get $.plan.kinds $name)) $ -}}
    {{- $any = append $any (include (ternary "pki-contract.concernsGuard" "pki-contract.concerns" (eq $.policy "guard")) $asked) -}}
  {{- end -}}
  {{- $condition := uniq $any | join "\n|| " -}}
  {{- /* The API server refuses an expression of over 100,000 characters. */ -}}
  {{- if and (not (has "true" $any)) (lt (len $condition) 99000) -}}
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

{{/* An object of `kind` can concern a check of the gate that has `need`. */}}
{{- define "pki-contract.concerns" -}}
{{- if not .kind.isNamespaced -}}
  true
{{- else if eq .need "IssuerLimits" -}}
  {{- include "pki-contract.isLimited" .contract -}}
{{- else if eq .need "Custody" -}}
  {{- include "pki-contract.namespaceFits" .contract.needs.Custody -}}
{{- else -}}
  {{- include "pki-contract.objectFits" (get .contract.needs .need) -}}
{{- end -}}
{{- end -}}

{{/*
A CertificateRequest is not from a trusted requester, and a limit or an edge engine may apply to it.
`issuer` is as the module writes it. One that is too long to match is left for the module to refuse.
*/}}
{{- define "pki-contract.isLimited" -}}
{{- $values := dict "namespaces" "request.namespace" "users" "request.userInfo.?username.orValue('')" "issuers" "issuer" -}}
!({{ include "pki-contract.fitsExactly" (dict "selections" .requesters "values" $values) | indent 4 | trim }})
  && [object.?spec.?issuerRef.orValue({})].map(ref,
      (ref.?kind.orValue('') == '' ? 'Issuer' : string(ref.kind))
      + (ref.?kind.orValue('') in ['', 'Issuer', 'ClusterIssuer'] && !(ref.?group.orValue('') in ['', 'cert-manager.io']) ? '.' + ref.group : '')
      + '/' + ref.?name.orValue('')
    ).exists(issuer, size(issuer) > 1024
      ? {{ include "pki-contract.namespaceFits" .needs.IssuerLimits | indent 8 | trim }}
      : {{ include "pki-contract.fits" (dict "selections" .needs.IssuerLimits "values" $values) | indent 8 | trim }})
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
{{- with include "pki-contract.excludedNamespaces" .chart | fromJsonArray }}
- {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }}}
{{- end }}
{{- range .contract.optOutLabels }}
- {key: {{ splitList "=" . | first | toJson }}, operator: NotIn, values: [{{ splitList "=" . | last | toJson }}]}
{{- end }}
{{- range .chart.Values.scope.matchExpressions }}
- {{ toJson . }}
{{- end }}
{{- end -}}
