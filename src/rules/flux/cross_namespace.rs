//! The rule `cross-namespace`.

use super::alert;
use crate::resource::QuotedName;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { default: Action::Deny, checks: &[alert::check(check)], ..Rule::new("cross-namespace", DOCS) };

const DOCS: Docs = Docs {
    meaning: "An Alert names another namespace under the kill switch.",
    why: "The switch is `alerts.noCrossNamespaceRefs`. Under its own flag of that name, Flux would \
        drop the events silently.",
    fix: "Create the Alert in that namespace.",
    example: Example::new(
        "\
presets: [flux]
alerts: {noCrossNamespaceRefs: true}",
        "\
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: all, namespace: shop}
spec: {eventSources: [{kind: Kustomization, name: \"*\", namespace: blog}]}",
    ),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    if !case.contract.settings.alerts.no_cross_namespace_refs {
        return Ok(());
    }
    for (at, other) in
        alert::namespaces(case)?.filter(|(_, other)| !["", "*", case.namespace()].contains(&&**other))
    {
        let other = QuotedName(&other);
        let message = format_args!(
            "'{other}' is disallowed by alerts.noCrossNamespaceRefs; create the Alert in that namespace"
        );
        RULE.report_item(out, alert::field(at), &other, &message);
    }
    Ok(())
}
