# The labeller and the gate as OPA's own server would run them, on Go's cryptography.
package webhooks

secret := input.request.object

fields := {name: base64.decode(value) | some name, value in secret.data}

denials contains "[exposed-key]" if {
	secret.metadata.labels["internal.cozystack.io/tenantresource"] == "true"
	some text in fields
	contains(text, "PRIVATE KEY-----")
}

denials contains "[key-mismatch]" if {
	fields["tls.key"]
	not crypto.x509.parse_keypair(fields["tls.crt"], fields["tls.key"])
}

denials contains "[broken-chain]" if {
	[is_sound, _] := crypto.x509.parse_and_verify_certificates(concat("", [fields["ca.crt"], fields["tls.crt"]]))
	not is_sound
}

review(response) := {
	"apiVersion": input.apiVersion,
	"kind": input.kind,
	"response": object.union({"uid": input.request.uid, "allowed": true}, response),
}

validate := review({"allowed": denials == set(), "status": {"message": concat(" ", denials)}})

labels := {"pki-contract/material": "private-key", "pki-contract/expires": concat("", split(day, "-"))} if {
	[day, _] := split(crypto.x509.parse_certificates(fields["tls.crt"])[0].NotAfter, "T")
}

mutate := review({"patchType": "JSONPatch", "patch": base64.encode(json.marshal([operation]))}) if {
	operation := {"op": "add", "path": "/metadata/labels", "value": labels}
} else := review({})
