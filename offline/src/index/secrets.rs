//! Secrets by name: those in the input, and those that an issuer or a Certificate says will exist.

use std::collections::HashMap;

use pki_contract::internals::contract::schema::{Custody, EntryRole};
use pki_contract::internals::resource::Kind;

use super::{Holder, HolderId, Index, Issuance, KeyId};
use crate::Object;
use crate::input::json::Map;

pub struct Secret<'a> {
    pub namespace: String,
    pub name: String,
    /// Absent if the input only refers to it.
    pub object: Option<&'a Object>,
    /// More than one if the input has it twice.
    pub holders: Vec<HolderId>,
    /// The Issuers and ClusterIssuers that sign with it.
    pub issuers: Vec<&'a Object>,
    /// The positions in `Index::issuances` of those that write it.
    issuances: Vec<usize>,
    /// The `custody` items that name it.
    pub custody: Vec<&'a Custody>,
    /// It holds a shared CA's key, in that key's home.
    pub is_shared: bool,
    /// The Secret beside it whose key it holds too, if only that one is in custody.
    pub copy_of: Option<&'a str>,
}

impl Secret<'_> {
    /// With no `custody` item, it has the default readers.
    pub fn is_guarded(&self) -> bool {
        self.is_shared || !self.custody.is_empty() || self.copy_of.is_some()
    }

    /// cert-manager is asked to write it.
    pub fn is_requested(&self) -> bool {
        !self.issuances.is_empty()
    }

    pub fn serves_cluster_issuer(&self) -> bool {
        self.issuers.iter().any(|issuer| issuer.kind == Some(Kind::ClusterIssuer))
    }
}

/// The data keys of a Secret.
pub fn data_keys(secret: &Object) -> Vec<String> {
    let whole = Map::parse(&secret.json).unwrap_or_default();
    ["data", "stringData"].iter().flat_map(|section| whole.map(section).0).map(|field| field.name()).collect()
}

impl<'a> Index<'a> {
    /// By namespace, then name.
    pub fn secrets(&self) -> impl Iterator<Item = &Secret<'a>> {
        self.secrets.values().flat_map(|by_name| by_name.values())
    }

    pub fn secret(&self, namespace: &str, name: &str) -> Option<&Secret<'a>> {
        self.secrets.get(namespace)?.get(name)
    }

    /// The input has a Secret in this namespace, or a Certificate that writes one.
    pub fn has_secrets_in(&self, namespace: &str) -> bool {
        let mut secrets = self.secrets.get(namespace).into_iter().flat_map(|by_name| by_name.values());
        secrets.any(|secret| secret.object.is_some() || secret.is_requested())
    }

    /// What asks cert-manager to write the Secret.
    pub fn issuances_of(&self, secret: &Secret) -> Vec<&Issuance<'a>> {
        secret.issuances.iter().filter_map(|at| self.issuances.get(*at)).collect()
    }

    pub fn issuances_of_holder(&self, holder: &Holder) -> Vec<&Issuance<'a>> {
        let secret = self.secret(holder.namespace(), holder.name()).filter(|_| holder.is_secret());
        secret.map(|secret| self.issuances_of(secret)).unwrap_or_default()
    }

    /// The Secret that the issuance writes.
    pub fn secret_of(&self, issuance: &Issuance) -> Option<&Secret<'a>> {
        self.secret(issuance.namespace(), &issuance.secret.as_ref()?.0)
    }

    /// The Secret that the issuance's issuer signs with.
    pub fn signing_secret(&self, issuance: &Issuance) -> Option<&Secret<'a>> {
        let (namespace, name) =
            self.issuers.secret_of(self.issuers.find(issuance.namespace(), &issuance.issuer)?)?;
        self.secret(namespace, name)
    }

    /// The Certificate of this name, also one that an Ingress or a Gateway will cause.
    pub fn certificate_named(&self, namespace: &str, name: &str) -> Option<&Issuance<'a>> {
        self.issuances.get(*self.certificates_by_name.get(&(namespace.to_owned(), name.to_owned()))?)
    }

    /// A key is guarded, and no binding says who can get it.
    pub fn lacks_bindings(&self) -> bool {
        let has = |kind: Kind| self.manifests.has_kind(kind.group(), kind.name());
        !has(Kind::RoleBinding) && !has(Kind::ClusterRoleBinding) && self.secrets().any(Secret::is_guarded)
    }

    /// The private keys in it whose public halves are known.
    pub fn keys_in(&self, secret: &Secret) -> Vec<KeyId> {
        let held = secret.holders.iter().flat_map(|id| &self.holder(*id).keys);
        let mut keys: Vec<_> = held.filter_map(|held| held.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// It holds a CA's key, original or copy. Where no key can be read, what refers to it decides.
    pub fn holds_ca_key(&self, secret: &Secret) -> bool {
        let keys = self.keys_in(secret);
        if !keys.is_empty() {
            return keys.iter().any(|key| self.key(*key).is_ca);
        }
        let mut holders = secret.holders.iter().map(|id| self.holder(*id));
        !secret.issuers.is_empty()
            || self.issuances_of(secret).first().copied().is_some_and(|issuance| issuance.is_ca)
            || holders.any(|holder| holder.marks.role == Some(EntryRole::Ca) && !holder.keys.is_empty())
    }

    /// The Issuers and ClusterIssuers that sign with this key, from its original or from a copy.
    pub fn issuers_of(&self, key: KeyId) -> Vec<&'a Object> {
        let holders =
            self.key(key).holders.iter().map(|id| self.holder(*id)).filter(|holder| holder.is_secret());
        let mut places: Vec<_> = holders.map(|holder| (holder.namespace(), holder.name())).collect();
        places.sort_unstable();
        places.dedup();
        let secrets = places.into_iter().filter_map(|(namespace, name)| self.secret(namespace, name));
        secrets.flat_map(|secret| secret.issuers.iter().copied()).collect()
    }

    pub(super) fn list_secrets(&mut self) {
        let mut secrets = std::mem::take(&mut self.secrets);
        let mut change = |namespace: &str, name: &str, change: &dyn Fn(&mut Secret<'a>)| {
            let by_name = secrets.entry(namespace.into()).or_default();
            change(by_name.entry(name.into()).or_insert_with(|| self.bare_secret(namespace, name)));
        };
        for object in self.manifests.objects.iter().filter(|object| object.kind == Some(Kind::Secret)) {
            change(&object.place.namespace, &object.place.name, &|secret| secret.object = Some(object));
        }
        for (id, holder) in self.holders().filter(|(_, holder)| holder.is_secret()) {
            change(holder.namespace(), holder.name(), &|secret| secret.holders.push(id));
        }
        for issuer in self.issuers.all() {
            if let Some((namespace, name)) = self.issuers.secret_of(issuer) {
                change(namespace, name, &|secret| secret.issuers.push(issuer.object));
            }
        }
        let mut by_name = HashMap::new();
        for (at, issuance) in self.issuances.iter().enumerate() {
            if let Some((name, _)) = &issuance.secret {
                by_name.entry((issuance.namespace().to_owned(), issuance.name.clone())).or_insert(at);
                change(issuance.namespace(), name, &|secret| secret.issuances.push(at));
            }
        }
        (self.secrets, self.certificates_by_name) = (secrets, by_name);
    }

    /// A key in custody stays guarded under another name. `key-reused` reports a copy in another namespace.
    pub(super) fn mark_copies_of_guarded(&mut self) {
        let mut copies = Vec::new();
        for secret in self.secrets().filter(|secret| secret.custody.is_empty()) {
            let originals = self.keys_in(secret).into_iter().filter_map(|key| self.key(key).original);
            let guarded = originals.map(|id| self.holder(id)).find(|original| {
                original.namespace() == secret.namespace
                    && self
                        .secret(&secret.namespace, original.name())
                        .is_some_and(|own| !own.custody.is_empty())
            });
            copies.push(guarded.map(|original| original.name()));
        }
        let all = self.secrets.values_mut().flat_map(|by_name| by_name.values_mut());
        for (secret, original) in all.filter(|secret| secret.custody.is_empty()).zip(copies) {
            secret.copy_of = original;
        }
    }

    fn bare_secret(&self, namespace: &str, name: &str) -> Secret<'a> {
        let items = self.contract.all(namespace, |terms| &terms.custody);
        Secret {
            namespace: namespace.into(),
            name: name.into(),
            object: None,
            holders: Vec::new(),
            issuers: Vec::new(),
            issuances: Vec::new(),
            custody: items.filter(|item| item.is_home(namespace, name)).collect(),
            is_shared: false,
            copy_of: None,
        }
    }
}
