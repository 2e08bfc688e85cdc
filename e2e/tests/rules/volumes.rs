//! A volume of cert-manager's CSI driver is judged as the request that it will cause.

use crate::prelude::*;

const LIMIT: &str = "{presets: [], certificates: [{match: {issuers: [ClusterIssuer/corp]}, \
    allow: {dnsNames: ['*.{namespace}.svc'], uris: ['spiffe://a/{namespace}/app'], isCA: false, maxDuration: 2160h}}]}";

fn spec(driver: &str, attributes: &str) -> String {
    let mut all = json!({"csi.cert-manager.io/issuer-name": "corp", "csi.cert-manager.io/issuer-kind": "ClusterIssuer"});
    for (name, value) in yaml(attributes).as_object().unwrap() {
        all[format!("csi.cert-manager.io/{name}")] = value.clone();
    }
    let volumes = json!([{"emptyDir": {}}, {"csi": {"driver": driver, "volumeAttributes": all}}]);
    json!({"serviceAccountName": "app", "volumes": volumes}).to_string()
}

fn asking(attributes: &str) -> Value {
    pod("web", &spec("csi.cert-manager.io", attributes))
}

#[test]
fn a_volume_is_held_to_its_issuers_limits() {
    let limited = |attributes: &str| create(asking(attributes)).under(LIMIT);
    let foreign = "dns-names: 'a.tenant-acme.svc, api.bank.svc'";
    let edge = "{issuer-name: letsencrypt-prod, dns-names: nas.lan}";
    table! {
        "its own name": limited("dns-names: '${POD_NAME}.$POD_NAMESPACE.svc'") => "admit";
        "its own identity": limited("uri-sans: 'spiffe://a/${POD_NAMESPACE}/${SERVICE_ACCOUNT_NAME}'") => "admit";
        "another issuer": limited("{issuer-kind: Issuer, is-ca: 'true'}") => "admit";
        "another driver": create(pod("web", &spec("example.org", foreign))).under(LIMIT) => "admit";
        "another namespace's name": limited(foreign) => "warn request-limit";
        "by the Pod's name": create(asking("dns-names: '${POD_NAME}.svc'").with("/metadata/name", "api.bank")).under(LIMIT) => "warn request-limit";
        "in the subject": limited("literal-subject: CN=api.bank.svc") => "warn request-limit";
        "a CA": limited("is-ca: 'True'") => "warn request-limit";
        "a year": limited("duration: 8760h") => "warn request-limit";
        "in a template": create(deployment("web", &spec("csi.cert-manager.io", foreign))).under(LIMIT) => "warn request-limit";
        "at an edge issuer": create(asking(edge)) => "warn request-limit";
        "too much to check": limited(&format!("dns-names: '{}'", "a.tenant-acme.svc,".repeat(9000))) => "warn request-limit";
        "as stored": update(asking(foreign), asking(foreign).with("/spec/activeDeadlineSeconds", 1)).under(LIMIT) => "admit";
    }
    let field = "spec.volumes[1].csi.volumeAttributes.csi.cert-manager.io/dns-names";
    assert!(
        limited(foreign)
            .says()
            .starts_with(&format!("[request-limit] {field}: \"api.bank.svc\" is not allowed"))
    );
}
