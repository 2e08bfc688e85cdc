//! The way `grant`. It takes two powers, which a subject may have from different bindings.

use std::collections::BTreeSet;

use pki_contract::internals::resource::rbac::way::can_escalate;
use pki_contract::internals::resource::rbac::{Objects, Subject, Way};

use super::bindings::{BindingId, Bindings, CLUSTER};
use super::opening::{Link, Opener, Opening};
use super::power::Power;

/// A power that lifts Kubernetes' check against escalation, and the write that it lifts it for.
const IN_A_NAMESPACE: [(Power, Power); 3] = [
    (Power::BindClusterRoles, Power::WriteRoleBindings),
    (Power::BindRoles, Power::WriteRoleBindings),
    (Power::EscalateRoles, Power::WriteRoles),
];

/// The same, where only a ClusterRoleBinding can grant the write.
const IN_THE_CLUSTER: [(Power, Power); 2] = [
    (Power::BindClusterRoles, Power::WriteClusterRoleBindings),
    (Power::EscalateClusterRoles, Power::WriteClusterRoles),
];

/// Who can give themselves every Secret of the scope. In a namespace, one of the two bindings is there.
pub fn openings<'a>(bindings: &Bindings, scope: &str) -> Vec<Opening<'a>> {
    let cluster_only = if scope == CLUSTER { IN_THE_CLUSTER.as_slice() } else { &[] };
    let mut openings = Vec::new();
    for pair @ (lift, write) in IN_A_NAMESPACE.iter().chain(cluster_only) {
        let with_a_half = [lift, write].into_iter().flat_map(|power| bindings.granting(*power, scope));
        let subjects: BTreeSet<_> = with_a_half.flat_map(|id| bindings.get(id).subjects.iter()).collect();
        for subject in subjects {
            openings.extend(opening(bindings, subject, scope, *pair));
        }
    }
    openings
}

fn opening<'a>(
    bindings: &Bindings,
    subject: &Subject,
    scope: &str,
    (lift, write): (Power, Power),
) -> Option<Opening<'a>> {
    let held = bindings.of_subject(subject, scope);
    let holding = |power| held.iter().copied().filter(move |id| bindings.powers(*id).has(power));
    let is_enough = |lifter: BindingId, writer: BindingId| {
        let (lifted, written) = (bindings.powers(lifter).get(lift), bindings.powers(writer).get(write));
        let is_in_scope = [lifter, writer].iter().any(|id| bindings.get(*id).scope == scope);
        is_in_scope
            && match lift {
                Power::BindClusterRoles => has_reaching_role(bindings, CLUSTER, lifted),
                Power::BindRoles => has_reaching_role(bindings, scope, lifted),
                _ => can_escalate(written, lifted),
            }
    };
    let (lifter, writer) = holding(lift)
        .find_map(|lifter| Some((lifter, holding(write).find(|writer| is_enough(lifter, *writer))?)))?;
    let mut links = vec![Link::Grant(lifter, lift, String::new())];
    if writer != lifter {
        links.push(Link::Grant(writer, write, String::new()));
    }
    Some(Opening {
        way: Way::Grant,
        subjects: [subject.clone()].into(),
        opener: Opener::Binding(lifter),
        links,
        next: None,
    })
}

/// Whether one of the roles that may be bound leads to every Secret.
fn has_reaching_role(bindings: &Bindings, namespace: &str, roles: &Objects) -> bool {
    let Objects::Named(names) = roles else { return true };
    names.iter().filter_map(|name| bindings.roles.find(namespace, name)).any(|id| {
        let powers = &bindings.roles.get(id).powers;
        [Power::ReadSecrets, Power::RunPods, Power::AddContainers]
            .iter()
            .any(|power| *powers.get(*power) == Objects::All)
    })
}
