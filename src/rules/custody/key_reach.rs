//! The rule `key-reach`.

mod keys;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Display;

use super::limits::{report_unread, spend_on_globs};
use crate::access::{Opened, Powers, Secrets, Way};
use crate::resource::rbac::{Binding, Role, Subject};
use crate::resource::{Freshness, Lookup, Miss, json};
use crate::rules::case::confirmed;
use crate::rules::core::lookup_failed;
use crate::rules::prelude::*;
use crate::rules::{About, Finding};
pub use keys::describe_key;
use keys::{GuardedKey, keys_in_scope, keys_named};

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

/// With up to this many subjects it costs less to ask whether all are readers than to look the role up.
const FEW_SUBJECTS: usize = 16;
/// How many of the roles that a role may `bind` are looked up.
const MOST_BOUND_ROLES: usize = 8;

const DOCS: Docs = Docs {
    meaning: "A subject that is neither a reader nor trusted can get a guarded key.",
    why: "Reading the Secret is only one way to a key; running a Pod beside it is another. At \
        admission a binding is judged, by look-up of its role. Offline, [ways of several steps](reach.md) \
        are followed too. Each subject has its own finding.",
    fix: "Narrow the role or the binding. If the subject is meant to have the key, add it to \
        `readers` or `trusted`.",
    example: Example::new(
        "\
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

pub const KEYS_SHOWN: usize = 2;

/// A baseline of the first format is matched on this sentence's form. `acting_as` is whom they act as.
pub fn message(subjects: &dyn Display, keys: &str, way: Way, acting_as: Option<&Subject>) -> String {
    let next = acting_as.map(|subject| format!(" as {subject}")).unwrap_or_default();
    let fix = "narrow the role or the binding, or add the subject to readers or trusted";
    format!("lets {subjects} get the key of {keys}, by `{}`{next}; {fix}", way.word())
}

#[expect(clippy::unnecessary_wraps, reason = "a check has this type")]
fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let keys = keys_in_scope(case);
    if keys.is_empty() {
        return Ok(());
    }
    match Binding::parse(case.resource.json, case.namespace()) {
        Ok(binding) => match judge(case, &binding, &keys) {
            Ok(findings) => findings.into_iter().for_each(|finding| out.push(finding)),
            Err(why) => report_unjudged(&binding, why, out),
        },
        Err(fault) => report_unread(out, fault),
    }
    Ok(())
}

/// Why a binding could not be judged.
enum Unjudged {
    Role(Miss),
    /// A role that its role may `bind` is unknown.
    BoundRole,
    TooLarge,
}

fn report_unjudged(binding: &Binding, why: Unjudged, out: &mut Findings) {
    let role = format_args!("{}/{}", binding.role_kind.name(), Quoted(&binding.role_name));
    match why {
        Unjudged::Role(Miss::Unknown) => {}
        Unjudged::Role(Miss::Failed) => lookup_failed::report(out, "roleRef", &role.to_string()),
        Unjudged::Role(Miss::NotFound) => {
            let message = format_args!("{role} does not exist, so what it opens is unknown; create it first");
            lookup_failed::RULE.report(out, "roleRef", message);
        }
        Unjudged::BoundRole => {
            let message = format_args!(
                "{role} may bind roles that were not looked up; run `pki-contract check --cluster` to follow them"
            );
            lookup_failed::RULE.report(out, "roleRef", message);
        }
        // Under this rule's name, or padding a binding would get round a denial.
        Unjudged::TooLarge => {
            RULE.report(out, "subjects", "are too many to check against this role; split the binding");
        }
    }
}

fn judge(case: &Case, binding: &Binding, keys: &[GuardedKey]) -> Result<Vec<Finding>, Unjudged> {
    let subjects = newcomers(case, binding);
    let may_all_have_all = || {
        let mut outside = subjects.iter().map(|(_, subject)| forbidden(case, subject, keys));
        outside.all(|keys| keys.is_ok_and(|keys| keys.is_empty()))
    };
    let is_few = subjects.len() <= FEW_SUBJECTS;
    if is_few && may_all_have_all() {
        return Ok(Vec::new());
    }
    let judged = confirmed(
        |found| matches!(found, Ok(None)),
        |freshness| judge_role(case, binding, &subjects, keys, freshness),
    );
    match judged {
        Err(Unjudged::Role(_) | Unjudged::BoundRole) if !is_few && may_all_have_all() => Ok(Vec::new()),
        judged => Ok(judged?.map(Findings::into_list).unwrap_or_default()),
    }
}

/// Absent where the role gives nobody a key that they may not have.
fn judge_role(
    case: &Case,
    binding: &Binding,
    subjects: &[&(usize, Subject)],
    in_scope: &[GuardedKey],
    freshness: Freshness,
) -> Result<Option<Findings>, Unjudged> {
    let (ways, is_whole) = ways_of(case, binding, freshness).map_err(Unjudged::Role)?;
    let (mut out, mut reported) = (Findings::default(), BTreeSet::new());
    for opened in &ways {
        let named;
        let keys = match &opened.secrets {
            Secrets::Named(names) => {
                named = keys_named(case, in_scope, names).ok_or(Unjudged::TooLarge)?;
                &named
            }
            // No Pod is looked up, so any may have any key.
            Secrets::All | Secrets::Mounted => in_scope,
        };
        for (at, subject) in subjects.iter().filter(|_| !keys.is_empty()) {
            let keys = if reported.contains(at) { continue } else { forbidden(case, subject, keys)? };
            if !keys.is_empty() {
                reported.insert(*at);
                let field = FieldPath::new("subjects").index(*at);
                out.add(RULE.name, field, &|field| finding(field, subject, opened, &keys));
            }
        }
        if opened.secrets == Secrets::All {
            break;
        }
    }
    match reported.is_empty() {
        true if !is_whole => Err(Unjudged::BoundRole),
        is_fine => Ok((!is_fine).then_some(out)),
    }
}

fn finding(field: FieldPath, subject: &Subject, opened: &Opened, keys: &[&GuardedKey]) -> Finding {
    let described = keys.iter().map(|key| describe_key(key.namespace, key.name, &key.custody));
    let message = message(subject, &first_of(described, keys.len(), KEYS_SHOWN), opened.way, None);
    let keys = keys.iter().map(|key| format!("{}/{}", key.namespace, key.name)).collect();
    let about = About { subject: Some(subject.as_str().into()), keys, ..About::default() };
    let finding = RULE.finding(field, message).about(about);
    if opened.secrets == Secrets::Mounted { finding.uncertain() } else { finding }
}

/// What the binding's role opens, and whether every role that it may `bind` is known.
fn ways_of(case: &Case, binding: &Binding, freshness: Freshness) -> Result<(Vec<Opened>, bool), Miss> {
    let powers_of = |kind, name: &str| {
        let lookup = if kind == Kind::Role { &ROLE } else { &CLUSTER_ROLE };
        let role = case.get(lookup, case.namespace(), name, freshness)?;
        json::parse::<Role>(&role).map(|role| Powers::of(&role.rules)).map_err(|_| Miss::Failed)
    };
    let is_cluster_wide = case.resource.kind == Kind::ClusterRoleBinding;
    let (asked, is_whole) = (Cell::new(0), Cell::new(true));
    let bound_role = |kind, name: &str| {
        asked.set(asked.get() + 1);
        // A Role of that name may lie in any namespace.
        let can_ask = asked.get() <= MOST_BOUND_ROLES && !(is_cluster_wide && kind == Kind::Role);
        let found = if can_ask { powers_of(kind, name) } else { Err(Miss::Failed) };
        is_whole.set(is_whole.get() && !matches!(found, Err(Miss::Failed)));
        found.ok()
    };
    let ways = powers_of(binding.role_kind, &binding.role_name)?.opened(is_cluster_wide, &bound_role);
    Ok((ways, is_whole.get()))
}

/// An UPDATE answers only for the subjects that it adds.
fn newcomers<'b>(case: &Case, binding: &'b Binding) -> Vec<&'b (usize, Subject)> {
    let old = case.old().and_then(|old| Binding::parse(old.json, case.namespace()).ok());
    let old = old.filter(|old| (old.role_kind, &old.role_name) == (binding.role_kind, &binding.role_name));
    let mut seen: BTreeSet<_> =
        old.iter().flat_map(|old| &old.subjects).map(|(_, subject)| subject).collect();
    binding.subjects.iter().filter(|(_, subject)| seen.insert(subject)).collect()
}

/// Those of the keys that the subject may not have.
fn forbidden<'k, 'a>(
    case: &Case,
    subject: &Subject,
    keys: &'k [GuardedKey<'a>],
) -> Result<Vec<&'k GuardedKey<'a>>, Unjudged> {
    let pay = |globs| spend_on_globs(case, globs, [subject.as_str()]).then_some(()).ok_or(Unjudged::TooLarge);
    pay(case.contract.sources("").map(|source| source.terms.trusted.len()).sum::<usize>() + 1)?;
    if case.contract.trusts(subject) {
        return Ok(Vec::new());
    }
    pay(keys.iter().map(|key| key.custody.size()).sum())?;
    Ok(keys.iter().filter(|key| !key.custody.has_reader(subject)).collect())
}
