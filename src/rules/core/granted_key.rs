//! The rule `granted-key`.

use std::slice;

use super::tenant_role;
use crate::access::Power;
use crate::resource::{KeyHolder, QuotedName};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::of(&[Kind::Role], check).needing(Needs::TenantRoles)],
    ..Rule::new("granted-key", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A tenant is granted a key-bearing Secret by name.",
    why: "A grant by name works whatever the labels say. The grant is a Role under `tenantRoles` \
        with `get`, `list`, `watch`, `patch` or `delete`, or a platform's own list of what tenants see. At \
        admission the Secret is known by its entry; offline, also by its content.",
    fix: "Grant the trust anchor instead.",
    example: Example::new(
        "\
tenantRoles: [{names: [tenant]}]
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf}]",
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant, namespace: shop}
rules: [{apiGroups: [\"\"], resources: [secrets], verbs: [get], resourceNames: [db-tls]}]",
    ),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    for (at, rule) in tenant_role::rules(case)?.iter().enumerate() {
        let readable = Power::ReadSecrets.granted_by(slice::from_ref(rule));
        for (number, name) in
            rule.resource_names.iter().enumerate().filter(|(_, name)| readable.contains(name))
        {
            let holder = || case.key_holders()?.find(case.namespace(), name);
            if let Some(message) = by_entry(case, name, name).or_else(|| holder().map(by_content)) {
                let field = FieldPath::new("rules").index(at).then("resourceNames").index(number);
                RULE.report_item(out, field, &Quoted(name), &message);
            }
        }
    }
    Ok(())
}

/// The message for a name that the contract lists as key-bearing.
pub fn by_entry(case: &Case, name: &str, as_written: &str) -> Option<String> {
    let name = Some(name).filter(|name| name.len() <= 253)?;
    let (engine, entry) = case.contract.entry_by_name(case.namespace(), name)?;
    if entry.role == EntryRole::TrustAnchor || entry.exposable_kubeconfigs.is_some() {
        return None;
    }
    let (name, role, engine) = (Quoted(as_written), entry.role, Quoted(&engine.name));
    Some(format!(
        "grants \"{name}\", which holds a private key ({role} of {engine}); grant the trust anchor instead"
    ))
}

pub fn by_content(holder: &KeyHolder) -> String {
    let (namespace, name) = (QuotedName(&holder.namespace), QuotedName(&holder.name));
    format!("grants {namespace}/{name}, which holds a private key; grant a key-free copy instead")
}
