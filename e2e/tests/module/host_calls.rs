//! What only the module does: speak waPC, and look objects up through Kubewarden's host calls.

use pki_contract_e2e::host::Cluster;
use pki_contract_e2e::wasm;

use crate::prelude::*;

#[test]
fn the_protocol_is_v1() {
    assert_eq!(wasm::call("protocol_version", b"", &Cluster::default()).response, "v1");
}

#[test]
fn a_payload_that_cannot_be_read_is_refused_and_not_quoted() {
    for payload in [&b"hunter2"[..], b"\xff", b"", br#"{"request":"hunter2"}"#] {
        let response = wasm::call("validate", payload, &Cluster::default()).response;
        assert!(response["code"] == 400 && !response.to_string().contains("hunter2"), "{response}");
    }
}

#[test]
fn the_time_comes_from_the_host() {
    let until = |day: &str| {
        let exception =
            format!("exceptions: [{{rules: [exposed-key], namespaces: ['*'], reason: r, until: {day}}}]");
        create(secret("app", &[("v", &LEAF.key)]).exposed()).under(&exception).in_wasm()
    };
    table! {
        "a day that is past": until("2020-01-01") => "deny exposed-key";
        "one to come": until("2999-01-01") => "admit";
    }
    // It is admitted without a warning, but is not the plain answer.
    let write = until("2999-01-01");
    let response = wasm::validate(&write.request, &write.settings.with("/phase", "validate"), &write.cluster);
    assert_eq!(response["audit_annotations"]["exception"], "r");
}

#[test]
fn warnings_make_one_line_of_the_log() {
    let log = |write: Write| wasm::metered(&write.request, &write.settings, &write.cluster).log;
    let leak = create(secret("app", &[("a", &LEAF.key), ("b", &CA.key)]).exposed()).by("alice");
    assert_eq!(log(leak.clone()), [""; 0]);
    let [entry] = log(leak.under("warnOnly: true")).try_into().unwrap();
    let entry: Value = serde_json::from_str(&entry).unwrap();
    let line = entry["message"].as_str().unwrap();
    assert_eq!(entry["level"], "warning");
    assert!(
        line.starts_with("CREATE of Secret tenant-acme/app by \"alice\": [exposed-key] data.a: "),
        "{line}"
    );
    assert!(line.contains(" | [exposed-key] data.b: ") && !line.contains('\n'), "{line}");
}

fn leaf() -> Write {
    let entry = "{role: leaf, match: {names: ['vault-*-tls']}, signedBy: 'vault-*-ca'}";
    let settings = format!("{{presets: [], engines: [{{name: vault, secrets: [{entry}]}}]}}");
    create(tls("vault-a-tls", &LEAF)).under(&settings).in_wasm()
}

#[test]
fn an_object_is_found_missing_or_forbidden() {
    let (signer, other) = (tls("vault-a-ca", &CA), tls("vault-a-ca", &OTHER_CA));
    table! {
        "the signer": leaf().beside(&[&signer]) => "admit";
        "another CA": leaf().beside(&[&other]) => "deny wrong-signer";
        "another CA only in the host's cache": leaf().beside(&[&signer]).cached(&[&other]) => "admit";
        "no RBAC": leaf().forbidden() => "warn lookup-failed";
    }
    // The host words a missing object and a failure alike, as errors.
    let missing = leaf().beside(&[]);
    let natively = Write { validate: pki_contract_e2e::native::validate, ..missing.clone() };
    assert_eq!(missing.says(), natively.says());
}

#[test]
fn a_list_is_asked_for_with_nothing_from_the_request() {
    let spec = "{application: {kind: Postgres}, secrets: {include: [{resourceNames: ['postgres-{{ .name }}-user']}]}}";
    let definition =
        object("cozystack.io/v1alpha1", "ApplicationDefinition", "pg").within("").with("/spec", yaml(spec));
    let shown = |name| {
        let object = secret(name, &[])
            .exposed()
            .label("apps.cozystack.io/application.kind", "Postgres")
            .label("apps.cozystack.io/application.name", "a");
        create(object).beside(&[&definition]).in_wasm()
    };
    assert_eq!(shown("postgres-a-user").outcome(), "admit");
    let stale = shown("postgres-a-other");
    assert_eq!(stale.outcome(), "warn stale-exposure");
    let first = stale.cluster.queries.lock().unwrap()[0].to_string().to_lowercase();
    assert!(first.contains("applicationdefinition") && !first.contains("postgres"), "{first}");
}
