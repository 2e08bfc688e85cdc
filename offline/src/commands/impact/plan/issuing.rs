//! The servers' side of a rotation: who signs, what is signed, and what serves it.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::resource::{Kind, Quoted};

use super::{Item, Rotation};
use crate::Object;
use crate::commands::impact::family::{Family, users};
use crate::index::{CertificateId, Holder, Issuance, Renewer};

/// Some issuers date a certificate back, and a Pod may start while its Secret is still being written.
const GRACE: i64 = 10 * 60;

impl<'i, 'a> Rotation<'i, 'a> {
    /// The old CA's family is still to do, and the new one's is done.
    fn families(&self) -> [(&Family, bool); 2] {
        [(&self.old, false), (&self.new, true)]
    }

    /// The objects that use a certificate of the family which is no CA's.
    pub(super) fn leaves(&self, family: &Family) -> impl Iterator<Item = (&'i Holder<'a>, CertificateId)> {
        let index = self.index;
        let leaves = family.signed().copied().filter(move |id| !index.x509(*id).is_ca());
        leaves.flat_map(move |id| users(index, id).map(move |holder| (index.holder(holder), id)))
    }

    pub(super) fn issuers_with(&self, holder: &Holder) -> &'i [&'a Object] {
        let secret = self.index.secret(holder.namespace(), holder.name()).filter(|_| holder.is_secret());
        secret.map_or(&[], |secret| &secret.issuers)
    }

    /// A CA comes after the one that signs it.
    pub(super) fn switch(&self) -> Vec<Item<'a>> {
        let index = self.index;
        let issuers = self.absent().into_iter().flat_map(|secret| &secret.issuers);
        let mut items: Vec<_> = issuers.map(|issuer| Item::new(issuer, "signs with it", None)).collect();
        for (family, done) in self.families() {
            for (at, key) in family.authorities.iter().enumerate() {
                let holders = index.key(*key).holders.iter().map(|id| index.holder(*id));
                let is_live = |holder: &&Holder| {
                    holder.is_secret() && !holder.is_history() && !holder.marks.is_next_key
                };
                items.extend(
                    holders.filter(is_live).flat_map(|holder| self.signing_with(holder, at > 0, done)),
                );
            }
        }
        items
    }

    /// One item for each issuer that signs with the Secret, or else one for the Secret itself.
    fn signing_with(&self, holder: &Holder<'a>, is_below: bool, done: bool) -> Vec<Item<'a>> {
        let (object, issuers) = (holder.object, self.issuers_with(holder));
        let note = match (done, is_below) {
            (true, _) => String::new(),
            (_, true) => format!("a CA below it: {}", self.how_to_reissue(holder)),
            _ if issuers.is_empty() => "whatever signs with it must take the new CA".into(),
            _ => "put the new CA here, or name another Secret".into(),
        };
        if !issuers.is_empty() {
            return issuers
                .iter()
                .map(|issuer| Item::new(object, &note, Some(done)).via(Some(issuer)))
                .collect();
        }
        // A program may fetch it by API, or it may only be left over.
        let is_in_use = !self.index.consumers.mounts_of_object(object).is_empty()
            || is_below && !self.index.issuances_of_holder(holder).is_empty();
        let item = Item::new(object, note, (done || is_in_use).then_some(done));
        Vec::from_iter((is_below || !done).then_some(item))
    }

    pub(super) fn reissue(&self) -> Vec<Item<'a>> {
        let (index, mut items) = (self.index, Vec::new());
        for (family, done) in self.families() {
            let unverified: HashSet<_> = family.unverified.iter().collect();
            for (holder, id) in self.leaves(family) {
                let (note, done) = match (unverified.contains(&id), done) {
                    (true, _) => (
                        "names the CA as its issuer, with a signature that could not be checked".into(),
                        false,
                    ),
                    (_, true) => (String::new(), true),
                    (_, false) => (self.how_to_reissue(holder), false),
                };
                let writer = index.issuances_of_holder(holder).first().map(|issuance| issuance.object);
                items.push(Item::new(holder.object, note, Some(done)).via(writer));
            }
        }
        for (family, _) in self.families() {
            let note = |issuance| format!("its Secret is not in the input: {}", renew(issuance));
            items.extend(
                self.unissued(family).map(|issuance| Item::new(issuance.object, note(issuance), None)),
            );
        }
        items.extend(self.injected());
        items
    }

    /// What asks one of the family's issuers, and has no Secret in the input.
    fn unissued(&self, family: &Family) -> impl Iterator<Item = &'i Issuance<'a>> {
        let (index, keys) = (self.index, family.authorities.iter().collect::<HashSet<_>>());
        index.issuances.iter().filter(move |issuance| {
            index.secret_of(issuance).is_some_and(|secret| secret.holders.is_empty())
                && index.signing_secret(issuance).is_some_and(|signer| {
                    self.absent().is_some_and(|absent| std::ptr::eq(absent, signer))
                        || index.keys_in(signer).iter().any(|key| keys.contains(key))
                })
        })
    }

    fn how_to_reissue(&self, holder: &Holder) -> String {
        match (self.index.issuances_of_holder(holder).first(), self.index.renewer(holder)) {
            (Some(issuance), _) => renew(issuance),
            (_, Renewer::Source) => "a copy, which follows its source".into(),
            (_, renewer) if renewer.renews() => {
                format!("have {} issue it again", Quoted(&renewer.to_string()))
            }
            _ => "issue it again by hand".into(),
        }
    }

    pub(super) fn restart(&self) -> Vec<Item<'a>> {
        let (index, mut items, mut served) = (self.index, Vec::new(), HashMap::new());
        let mut add = |kind, namespace: &'a str, name: &'i str, done: bool, issued: i64| {
            for (workload, mount) in index.consumers.mounts_of(kind, namespace, name) {
                let is_frozen = !mount.frozen.is_empty();
                let is_left =
                    !done || is_frozen && workload.created.is_some_and(|created| created + GRACE < issued);
                let how =
                    if is_frozen { "by subPath or environment, so it never reloads" } else { "as a volume" };
                items.push(Item::new(
                    workload.controller,
                    format!("takes {name} {how}"),
                    is_left.then_some(false),
                ));
            }
            served.entry((kind, namespace, name)).or_insert(done);
        };
        for (family, done) in self.families() {
            // A CA's Secret is mounted by what signs with it.
            let keys = family
                .authorities
                .iter()
                .filter_map(|key| Some((index.key(*key).original?, index.certificate_of(*key)?)));
            let authorities = keys.map(|(holder, id)| (index.holder(holder), id));
            for (holder, id) in self.leaves(family).chain(authorities) {
                if let Some(kind) = holder.object.kind {
                    add(kind, holder.namespace(), holder.name(), done, index.x509(id).not_before);
                }
            }
        }
        for (issuance, (name, _)) in
            self.unissued(&self.old).filter_map(|issuance| Some((issuance, issuance.secret.as_ref()?)))
        {
            add(Kind::Secret, issuance.namespace(), name, false, 0);
        }
        for server in &index.consumers.servers {
            for named in &server.secrets {
                if let Some(done) = served.get(&(Kind::Secret, &*named.namespace, &*named.name)) {
                    items.push(Item::new(
                        server.object,
                        format!("serves {}, and its controller reloads it", named.name),
                        Some(*done),
                    ));
                }
            }
        }
        items
    }
}

fn renew(issuance: &Issuance) -> String {
    format!("cmctl renew -n {} {}", issuance.namespace(), Quoted(&issuance.name))
}
