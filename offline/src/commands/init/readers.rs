//! The `readers` that `init` writes: the accounts of a key's namespace that have it or can get it today.

use std::collections::{BTreeSet, HashMap};

use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::workload::Workload;
use pki_contract::internals::resource::{Kind, is_subdomain};

use super::custody::CustodyItem;
use super::trusted::{Trust, is_exact};
use crate::index::Index;
use crate::reach::{Reach, Subject, Way};

/// A workload takes these fields of a Secret, or all of them if there are none.
struct Mounter {
    account: Subject,
    fields: Vec<String>,
}

pub(super) fn add(index: &Index, reach: &Reach, trust: &Trust, items: &mut [CustodyItem]) {
    // Without bindings the list would leave out every account that reads the key through the API.
    if !reach.is_known() {
        return;
    }
    let mounters = mounters(index, &items.iter().map(|item| &*item.namespace).collect());
    for item in items {
        // A preset that lists the readers knows who needs the key, and not just who has it.
        let is_listed = |name: &String| {
            let mut guarding = index.contract.custody_in(&item.namespace);
            guarding.any(|other| other.names.admits(name) && other.readers.is_some())
        };
        if item.names.iter().any(is_listed) {
            continue;
        }
        // Of those who get every Secret, only known controllers count: the others are to stay findings.
        let mut subjects: BTreeSet<_> = trust.controllers.iter().map(|each| each.subject.clone()).collect();
        for name in &item.names {
            let access = reach.own_access(&reach.key(&item.namespace, name)).into_iter();
            let direct = access.filter(|each| each.way < Way::Copy && each.is_certain && !each.is_by_setting);
            subjects.extend(direct.map(|access| access.subject));
            let is_private = |field: &String| item.public_fields.is_some() || !field.ends_with(".crt");
            for Mounter { account, fields } in
                mounters.get(&(&*item.namespace, name.clone())).into_iter().flatten()
            {
                if fields.is_empty() || fields.iter().any(is_private) {
                    subjects.insert(account.clone());
                }
            }
        }
        subjects.retain(|subject| subject.namespace() == Some(&item.namespace) && is_exact(subject));
        item.readers = Some(subjects.iter().map(|subject| subject.as_str().into()).collect());
    }
}

/// By namespace and Secret.
fn mounters<'a>(index: &Index<'a>, namespaces: &BTreeSet<&str>) -> HashMap<(&'a str, String), Vec<Mounter>> {
    let mut mounters = HashMap::<_, Vec<_>>::new();
    for document in &index.manifests.documents {
        let namespace = document.place.namespace.as_str();
        if !Workload::KINDS.contains(&document.kind) || !namespaces.contains(namespace) {
            continue;
        }
        let budget = Budget::offline();
        let Ok(resource) = document.write().parse(&budget) else { continue };
        let Ok(workload) = Workload::of(&resource) else { continue };
        for mount in workload.mounts() {
            if mount.kind == Kind::Secret && is_subdomain(workload.account()) {
                mounters.entry((namespace, mount.name.into())).or_default().push(Mounter {
                    account: Subject::account(namespace, workload.account()),
                    fields: mount.fields.into_iter().map(String::from).collect(),
                });
            }
        }
    }
    mounters
}
