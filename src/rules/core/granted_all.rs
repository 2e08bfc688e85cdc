//! The rule `granted-all`.

use super::tenant_role;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[Check::of(&[Kind::Role], check).needing(Needs::TenantRoles)],
    ..Rule::new("granted-all", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A tenant is granted every Secret.",
    why: "A rule with no `resourceNames`, or an empty list, grants CA keys too. `patch` and \
        `deletecollection` count, since both answer with the data.",
    fix: "List the names, or leave the rule out.",
    example: Example::new(
        "tenantRoles: [{names: [tenant]}]",
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant, namespace: shop}
rules: [{apiGroups: [\"\"], resources: [secrets], verbs: [get]}]",
    ),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let reading = ["get", "list", "watch", "patch", "deletecollection"];
    for (at, rule) in tenant_role::rules(case)?.iter().enumerate() {
        if rule.resource_names.is_empty() && rule.allows_on_secrets(&reading) {
            let message = "lets the tenant read every Secret in the namespace, CA keys included; list resourceNames, or drop the rule";
            RULE.report(out, FieldPath::new("rules").index(at), message);
        }
    }
    Ok(())
}
