# The benchmark's peer: it looks for a PEM key header in a tenant's Secret, and for nothing else.
package header_check

default allowed := true

allowed := false if {
	secret := input.request.object
	secret.metadata.labels["internal.cozystack.io/tenantresource"] == "true"
	regex.match(`(?i)-----BEGIN [A-Z0-9 ]*PRIVATE KEY`, base64.decode(secret.data[_]))
}

review := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": allowed},
}
