//! Kubewarden's audit scanner.

use pki_contract_e2e::objects::{Edit, secret, yaml};
use pki_contract_e2e::pki::CA;

use crate::controllers::kubewarden::{deploy, scan};
use crate::controllers::stack::Stack;

pub fn the_scanner_fails_a_stored_leak(stack: &Stack) {
    for namespace in ["audited", "cert-manager"] {
        stack.add_namespace(namespace);
        stack.api.create(&secret("shared-key", &[("ca.key", &CA.key)]).within(namespace)).ok();
    }
    stack.api.create(&secret("shared-certificate", &[("ca.crt", &CA.crt)]).within("audited")).ok();

    for warn_only in [false, true] {
        let values = yaml(
            "{settings: {presets: [], exposed: [{names: [shared-*]}]}, auditScanner: {listSecrets: true}}",
        );
        let notes = deploy(stack, values.with("/settings/warnOnly", warn_only));
        let results = scan(stack);
        let has = |start: &str| results.iter().any(|result| result.starts_with(start));
        assert!(has("fail Secret audited/shared-key [exposed-key]"), "warnOnly: {warn_only}, {results:#?}");
        assert!(has("pass Secret audited/shared-certificate") && !has("error"), "{results:#?}");
        assert!(!results.iter().any(|result| result.contains(" cert-manager/")), "the notes are out of date");
        assert!(notes.contains("by default cert-manager among them"), "{notes}");
        stack.sh("kubectl delete reports.openreports.io --all -n audited");
    }
}
