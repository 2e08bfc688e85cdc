//! The ways that take several powers, which a subject may have from different bindings.

use std::collections::{BTreeSet, HashSet};

use pki_contract::internals::access::{
    CLIENT_CERTIFICATE, CLIENT_SIGNERS, GRANTS, Grant, Granted, Power, Way,
};
use pki_contract::internals::resource::Kind;
use pki_contract::internals::resource::rbac::Subject;

use super::bindings::{Binding, BindingId, Bindings, CLUSTER};
use super::edge::{Cause, Edge, Link};

/// A subject that has both powers of a `Grant`.
struct Granter<'b> {
    subject: &'b Subject,
    gives: Granted<'b>,
    /// Each binding with its power, the lifting one first.
    powers: Vec<(BindingId, Power)>,
}

/// Who can give themselves every Secret of the scope.
pub fn to_every_secret<'a>(bindings: &Bindings, scope: &str) -> Vec<Edge<'a>> {
    let mut granters: Vec<_> = GRANTS.iter().flat_map(|grant| granters(bindings, grant, scope)).collect();
    granters.retain(|granter| matches!(granter.gives, Granted::Anything));
    granters.iter().filter_map(|each| joint_edge(bindings, Way::Grant, each.subject, &each.powers)).collect()
}

/// Adds each binding that a subject could write for itself, having `bind` on the role by name. Every
/// way then follows from it as from any other binding.
pub fn add_bindable(bindings: &mut Bindings) {
    let mut seen = HashSet::new();
    loop {
        let mut found = bindable(bindings);
        found
            .retain(|each| seen.insert((each.subjects.clone(), each.role, each.scope, each.is_cluster_wide)));
        if found.is_empty() {
            return;
        }
        found.into_iter().for_each(|binding| bindings.add(binding));
    }
}

fn bindable<'a>(bindings: &Bindings<'a>) -> Vec<Binding<'a>> {
    let mut found = Vec::new();
    for grant in &GRANTS {
        for scope in &bindings.scopes(grant.lift) | &bindings.scopes(grant.write) {
            for Granter { subject, gives, powers } in granters(bindings, grant, scope) {
                let Granted::Roles(kind, names) = gives else { continue };
                let Some(origin) = origin(bindings, subject, &powers) else { continue };
                let roles = names.iter().flat_map(|name| match (kind, scope) {
                    (Kind::Role, CLUSTER) => bindings.roles.in_any_namespace(name),
                    (Kind::Role, _) => Vec::from_iter(bindings.roles.find(scope, name)),
                    _ => Vec::from_iter(bindings.roles.find(CLUSTER, name)),
                });
                found.extend(roles.map(|role| Binding {
                    object: bindings.get(origin).object,
                    scope: if kind == Kind::Role { bindings.roles.get(role).namespace } else { scope },
                    is_cluster_wide: grant.write.is_cluster_scoped(),
                    role,
                    subjects: [subject.clone()].into(),
                    positions: Vec::new(),
                    origin,
                }));
            }
        }
    }
    found
}

/// Those with at least one of the two bindings in the scope.
fn granters<'b>(bindings: &'b Bindings, grant: &Grant, scope: &str) -> Vec<Granter<'b>> {
    let (Grant { lift, write }, mut found) = (grant, Vec::new());
    if write.is_cluster_scoped() && scope != CLUSTER {
        return found;
    }
    for subject in subjects_with_any(bindings, &[*lift, *write], scope) {
        let held = bindings.of_subject(subject, scope);
        let holding = |power| held.iter().copied().filter(move |id| !bindings.objects(*id, power).is_none());
        for lifter in holding(*lift) {
            let is_in_scope =
                |writer: &BindingId| [lifter, *writer].iter().any(|id| bindings.get(*id).scope == scope);
            found.extend(holding(*write).filter(is_in_scope).find_map(|writer| {
                let gives = grant.gives(bindings.objects(lifter, *lift), bindings.objects(writer, *write))?;
                Some(Granter { subject, gives, powers: vec![(lifter, *lift), (writer, *write)] })
            }));
        }
    }
    found
}

/// Who can ask for a client certificate and approve it, and so act as any user.
pub fn by_client_certificate<'a>(bindings: &Bindings) -> Vec<Edge<'a>> {
    let approve = Power::ApproveForSigners;
    let edge = |subject: &Subject| {
        let held = bindings.of_subject(subject, CLUSTER);
        let holder = |power, names: &[&str]| {
            let has = |id: &&BindingId| names.iter().any(|name| bindings.objects(**id, power).contains(name));
            held.iter().find(has).map(|id| (*id, power))
        };
        let others = CLIENT_CERTIFICATE.map(|power| holder(power, &[""]));
        let powers: Option<Vec<_>> = [holder(approve, &CLIENT_SIGNERS)].into_iter().chain(others).collect();
        joint_edge(bindings, Way::Become, subject, &powers?)
    };
    let all = [&[approve][..], &CLIENT_CERTIFICATE].concat();
    subjects_with_any(bindings, &all, CLUSTER).into_iter().filter_map(edge).collect()
}

fn subjects_with_any<'b>(bindings: &'b Bindings, powers: &[Power], scope: &str) -> BTreeSet<&'b Subject> {
    let granting = powers.iter().flat_map(|power| bindings.granting(*power, scope));
    granting.flat_map(|id| bindings.get(id).subjects.iter()).collect()
}

fn joint_edge<'a>(
    bindings: &Bindings,
    way: Way,
    subject: &Subject,
    powers: &[(BindingId, Power)],
) -> Option<Edge<'a>> {
    let mut seen = HashSet::new();
    let distinct = powers.iter().filter(|(id, _)| seen.insert(*id));
    let links = distinct.map(|(id, power)| Link::Binding(*id, *power, String::new())).collect();
    let cause = Cause::Binding(origin(bindings, subject, powers)?);
    Some(Edge { links, ..Edge::new(way, [subject.clone()].into(), cause) })
}

/// The first binding that lists the subject itself. The others may hold for it through a group.
fn origin(bindings: &Bindings, subject: &Subject, powers: &[(BindingId, Power)]) -> Option<BindingId> {
    let mut all = powers.iter().map(|(id, _)| bindings.get(*id));
    all.clone()
        .find(|binding| binding.subjects.contains(subject))
        .or(all.next())
        .map(|binding| binding.origin)
}
