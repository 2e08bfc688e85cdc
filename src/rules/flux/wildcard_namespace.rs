//! The rule `wildcard-namespace`.

use super::alert;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { default: Action::Deny, checks: &[alert::check(check)], ..Rule::new("wildcard-namespace", DOCS) };

const DOCS: Docs = Docs {
    meaning: "An Alert watches every namespace without permission.",
    why: "It sees every tenant's events.",
    fix: "Name a namespace, or [allow the wildcard](presets.md#flux).",
    example: Example::new(
        "presets: [flux]",
        "\
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: all, namespace: shop}
spec: {eventSources: [{kind: Kustomization, name: \"*\", namespace: \"*\"}]}",
    ),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let switches = &case.contract.settings.alerts;
    for (at, _) in alert::namespaces(case)?.filter(|(_, namespace)| &**namespace == "*") {
        if switches.no_cross_namespace_refs {
            RULE.report(out, alert::field(at), "'*' is disallowed by alerts.noCrossNamespaceRefs");
        } else if !switches.enable_namespace_wildcard {
            RULE.report(
                out,
                alert::field(at),
                "'*' is not allowed; enable via alerts.enableNamespaceWildcard",
            );
        }
    }
    Ok(())
}
