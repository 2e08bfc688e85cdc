//! The rule `key-reach`.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::limits::{count_globs, report_unread, spend_on_globs};
use crate::contract::Homes;
use crate::contract::custody::Guard;
use crate::contract::schema::Custody;
use crate::resource::rbac::{Binding, Objects, Role, Subject, Way, way};
use crate::resource::{Freshness, Lookup, Miss, is_subdomain, json};
use crate::rules::case::confirmed;
use crate::rules::core::lookup_failed;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[
        Check::of(&[Kind::RoleBinding], check)
            .needing(Needs::Custody)
            .looking_up(&[ROLE, CLUSTER_ROLE])
            .only_with_lookups(),
        Check::of(&[Kind::ClusterRoleBinding], check)
            .needing(Needs::Custody)
            .looking_up(&[CLUSTER_ROLE])
            .only_with_lookups(),
    ],
    ..Rule::new("key-reach", DOCS)
};

const ROLE: Lookup = Lookup::of(Kind::Role);
const CLUSTER_ROLE: Lookup = Lookup::of(Kind::ClusterRole);

const DOCS: Docs = Docs {
    meaning: "A subject that is neither a reader nor trusted can get a guarded key.",
    why: "Reading the Secret is only one way to a key; running a Pod beside it is another. At \
        admission a binding is judged, by look-up of its role. Offline, [every way](reach.md) is \
        followed.",
    fix: "Narrow the role or the binding. If the subject is meant to have the key, add it to \
        `readers` or `trusted`.",
    example: Example::new(
        "\
lookups: true
custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca], readers: [ServiceAccount/pki/signer]}]",
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: support}
rules: [{apiGroups: [\"\"], resources: [\"*\"], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: support}
roleRef: {kind: ClusterRole, name: support}
subjects: [{kind: Group, name: helpdesk}]",
    ),
};

/// A guarded Secret. At admission its namespace and name may be an item's globs.
struct GuardedKey<'a> {
    namespace: &'a str,
    name: &'a str,
    guard: Guard<'a>,
}

pub fn describe_key(namespace: &str, name: &str, guard: &Guard) -> String {
    let place = format!("{}/{}", Quoted(namespace), Quoted(name));
    match guard.name().filter(|item| *item != name) {
        Some(item) => format!("{place} ({})", Quoted(item)),
        None => place,
    }
}

/// The first few of many, and how many there are in all.
pub fn first_of(items: impl IntoIterator<Item = impl Display>, count: usize, shown: usize) -> String {
    let mut words: Vec<_> = items.into_iter().take(shown).map(|item| item.to_string()).collect();
    if count > words.len() {
        words.push(format!("{} more", count - words.len()));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

pub const SUBJECTS_SHOWN: usize = 3;
pub const KEYS_SHOWN: usize = 2;

/// `acting_as` is for the way `become`.
pub fn message(subjects: &str, keys: &str, way: Way, acting_as: Option<&Subject>) -> String {
    let next = acting_as.map(|subject| format!(" as {subject}")).unwrap_or_default();
    let fix = "narrow the role or the binding, or add the subject to readers or trusted";
    format!("lets {subjects} get the key of {keys}, by `{}`{next}; {fix}", way.word())
}

#[expect(clippy::unnecessary_wraps, reason = "a check has this type")]
fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let keys = keys_in_scope(case);
    if !keys.is_empty() {
        match Binding::parse(case.resource.json, case.namespace()) {
            Ok(binding) => check_binding(case, &binding, &keys, out),
            Err(fault) => report_unread(out, fault),
        }
    }
    Ok(())
}

/// Why a binding could not be judged.
enum Obstacle {
    Lookup(Miss),
    TooLarge,
}

fn check_binding(case: &Case, binding: &Binding, keys: &[GuardedKey], out: &mut Findings) {
    let role = format_args!("{}/{}", binding.role_kind.name(), Quoted(&binding.role_name));
    match judge(case, binding, keys) {
        Ok(None) | Err(Obstacle::Lookup(Miss::Unknown)) => {}
        Ok(Some((at, message))) => RULE.report(out, FieldPath::new("subjects").index(at), message),
        Err(Obstacle::Lookup(Miss::Failed)) => lookup_failed::report(out, "roleRef", &role.to_string()),
        Err(Obstacle::Lookup(Miss::NotFound)) => {
            let message = format_args!("{role} does not exist, so what it opens is unknown; create it first");
            lookup_failed::RULE.report(out, "roleRef", message);
        }
        // Under this rule's name, or padding a binding would get round a denial.
        Err(Obstacle::TooLarge) => {
            RULE.report(out, "subjects", "are too many to check against this role; split the binding");
        }
    }
}

/// The place of the first subject that gets a key which it should not, and the message.
fn judge(case: &Case, binding: &Binding, keys: &[GuardedKey]) -> Result<Option<(usize, String)>, Obstacle> {
    let subjects = untrusted_newcomers(case, binding)?;
    // The role is not looked up for subjects that may have every key here anyway.
    if outsiders(case, &subjects, keys)?.is_none() {
        return Ok(None);
    }
    confirmed(
        |found| matches!(found, Ok(None)),
        |freshness| judge_role(case, binding, &subjects, keys, freshness),
    )
}

fn judge_role(
    case: &Case,
    binding: &Binding,
    subjects: &[&(usize, Subject)],
    keys: &[GuardedKey],
    freshness: Freshness,
) -> Result<Option<(usize, String)>, Obstacle> {
    let lookup = if binding.role_kind == Kind::Role { &ROLE } else { &CLUSTER_ROLE };
    let role = case.get(lookup, case.namespace(), &binding.role_name, freshness).map_err(Obstacle::Lookup)?;
    let role: Role = json::parse(&role).map_err(|_| Obstacle::Lookup(Miss::Failed))?;
    let judged = |way, keys: &[GuardedKey]| {
        Ok(outsiders(case, subjects, keys)?.map(|(at, who, what)| (at, message(&who, &what, way, None))))
    };
    if let Some(way) = way::to_every_secret(&role.rules, case.resource.kind == Kind::ClusterRoleBinding) {
        return judged(way, keys);
    }
    let Objects::Named(names) = way::READ_SECRETS.granted_by(&role.rules) else { return Ok(None) };
    judged(Way::Read, &keys_named(case, keys, &names)?)
}

/// An UPDATE answers only for the subjects that it adds.
fn untrusted_newcomers<'b>(case: &Case, binding: &'b Binding) -> Result<Vec<&'b (usize, Subject)>, Obstacle> {
    let old = case.old().and_then(|old| Binding::parse(old.json, case.namespace()).ok());
    let old = old.filter(|old| (old.role_kind, &old.role_name) == (binding.role_kind, &binding.role_name));
    let mut seen: BTreeSet<_> =
        old.iter().flat_map(|old| &old.subjects).map(|(_, subject)| subject).collect();
    let mut added: Vec<_> = binding.subjects.iter().filter(|(_, subject)| seen.insert(subject)).collect();
    let globs = case.contract.all("", |terms| &terms.trusted).count() + 1;
    if !spend_on_globs(case, globs, added.iter().map(|(_, subject)| subject.as_str())) {
        return Err(Obstacle::TooLarge);
    }
    added.retain(|(_, subject)| !case.contract.trusts(subject));
    Ok(added)
}

/// The subjects that are no readers of some of the keys: the first one's place, and both in words.
fn outsiders(
    case: &Case,
    subjects: &[&(usize, Subject)],
    keys: &[GuardedKey],
) -> Result<Option<(usize, String, String)>, Obstacle> {
    let (mut who, mut what) = (BTreeSet::new(), Vec::new());
    for key in keys {
        if !spend_on_globs(case, key.guard.size(), subjects.iter().map(|(_, subject)| subject.as_str())) {
            return Err(Obstacle::TooLarge);
        }
        let mut others = subjects.iter().filter(|(_, subject)| !key.guard.has_reader(subject)).peekable();
        if others.peek().is_some() {
            what.push(key);
            who.extend(others.map(|(at, subject)| (*at, subject)));
        }
    }
    Ok(who.first().map(|(at, _)| {
        let subjects = first_of(who.iter().map(|(_, subject)| subject), who.len(), SUBJECTS_SHOWN);
        let keys = what.iter().map(|key| describe_key(key.namespace, key.name, &key.guard));
        (*at, subjects, first_of(keys, what.len(), KEYS_SHOWN))
    }))
}

fn items_in_scope<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Custody> {
    let namespace = case.namespace();
    let items = case.contract.all(namespace, |terms| &terms.custody);
    items.filter(move |item| namespace.is_empty() || item.namespaces.admits(namespace))
}

/// No Secret is looked up, so each glob of an item stands for the Secrets that it fits. Read as a name,
/// a glob is also fitted by every wider glob, which is how another item's readers come to count.
fn keys_in_scope<'a>(case: &Case<'a>) -> Vec<GuardedKey<'a>> {
    let homes = Homes::new(case.contract, case.namespace());
    let (mut keys, mut seen) = (Vec::new(), BTreeSet::new());
    for item in items_in_scope(case) {
        let namespaces = match case.namespace() {
            "" => item.namespaces.included().collect(),
            own => vec![own],
        };
        for namespace in namespaces {
            for name in item.names.included().filter(|name| seen.insert((namespace, *name))) {
                keys.extend(homes.guard(namespace, name).map(|guard| GuardedKey { namespace, name, guard }));
            }
        }
    }
    keys
}

/// The guarded Secrets of these names, in the namespaces of `in_scope`.
fn keys_named<'a>(
    case: &Case<'a>,
    in_scope: &[GuardedKey<'a>],
    names: &'a [String],
) -> Result<Vec<GuardedKey<'a>>, Obstacle> {
    let mut keys = Vec::new();
    for namespace in in_scope.iter().map(|key| key.namespace).collect::<BTreeSet<_>>() {
        if !spend_on_globs(case, count_globs(case.contract), names.iter().map(String::as_str)) {
            return Err(Obstacle::TooLarge);
        }
        for name in names.iter().filter(|name| is_subdomain(name)) {
            keys.extend(case.contract.guard(namespace, name).map(|guard| GuardedKey {
                namespace,
                name,
                guard,
            }));
        }
    }
    Ok(keys)
}
