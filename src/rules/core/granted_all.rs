//! The rule `granted-all`.

use std::slice;

use super::tenant_role;
use crate::access::{Objects, Opened, Powers, Secrets, Way};
use crate::resource::rbac::PolicyRule;
use crate::rules::About;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[Check::of(&[Kind::Role], check).needing(Needs::TenantRoles).widened_by(gains_every_secret)],
    ..Rule::new("granted-all", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A tenant is granted every Secret.",
    why: "A rule that reads Secrets with no `resourceNames`, or an empty list, grants CA keys too. So \
        does any other [way](reach.md#the-ways) to every Secret, such as `create` on Pods. To enter \
        Pods gives only what they mount, so that only warns. So does an update of a Role that already \
        granted every Secret.",
    fix: "List at least one name, or leave the rule out. If a chart renders an empty list, give it \
        what it lists there, such as a user.",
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
    let rules = tenant_role::rules(case)?;
    // `grant` takes two powers, which may come from two rules.
    let ways = unnamed_ways(&rules);
    for (at, rule) in rules.iter().enumerate() {
        let is_opened_here = |opened: &&Opened| match opened.power.granted_by(slice::from_ref(rule)) {
            Objects::Named(names) => !names.is_empty() && opened.way != Way::Read,
            Objects::All => true,
        };
        let Some(Opened { way, secrets, .. }) = ways.iter().find(is_opened_here) else { continue };
        let finding = |message: &str| {
            RULE.finding(FieldPath::new("rules").index(at), message).about(About::name(way.word()))
        };
        out.push(match (way, secrets) {
            (Way::Read, _) => finding(
                "lets the tenant read every Secret in the namespace, CA keys included; list at least one \
                 name under resourceNames, where none means all, or drop the rule",
            ),
            (_, Secrets::Mounted) => {
                finding("lets the tenant take any key that a Pod here mounts, by `exec`; drop the rule")
                    .uncertain()
                    .only_warns()
            }
            _ => finding(&format!(
                "lets the tenant get every Secret in the namespace, CA keys included, by `{}`; drop the rule",
                way.word()
            )),
        });
    }
    Ok(())
}

/// `granted-key` judges the Secrets that a rule names.
fn unnamed_ways(rules: &[PolicyRule]) -> Vec<Opened> {
    let mut ways = Powers::of(rules).opened(false, &|_, _| None);
    ways.retain(|opened| !matches!(opened.secrets, Secrets::Named(_)));
    ways.sort_by_key(|opened| opened.secrets != Secrets::All);
    ways
}

/// A Role that only let the tenant enter Pods broke this rule already, and yet may not grow.
fn gains_every_secret(old: &Case, new: &Case) -> bool {
    let grants_all = |case: &Case| {
        let ways = unnamed_ways(&tenant_role::rules(case).unwrap_or_default());
        ways.iter().any(|opened| opened.secrets == Secrets::All)
    };
    grants_all(new) && !grants_all(old)
}
