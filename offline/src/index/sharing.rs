//! Which CAs are shared: a ClusterIssuer names them, the API server trusts them, they are granted to
//! another namespace, they signed a certificate in another namespace, or they signed such a CA.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pki_contract::internals::access::{Objects, Power};
use pki_contract::internals::resource::rbac::{Binding, Role};
use pki_contract::internals::resource::{Kind, Step, json};
use rayon::prelude::*;

use super::signers::is_root;
use super::{CertificateId, Index, KeyId, Secret, Signer};

/// How many CAs in a row are followed whose keys lie outside the input. Cross-signing makes cycles.
const MOST_OUTSIDE: usize = 8;

/// The API groups of webhook configurations, APIServices and CRDs, which have a `caBundle`.
const API_SERVERS_TRUST: [&str; 3] =
    ["admissionregistration.k8s.io", "apiregistration.k8s.io", "apiextensions.k8s.io"];

impl<'a> Index<'a> {
    pub(super) fn mark_shared(&mut self) {
        let named = self.secrets_behind_cluster_issuers();
        let shared: Vec<AtomicBool> = self.keys.iter().map(|_| AtomicBool::new(false)).collect();
        let granted = self.secrets_granted_elsewhere();
        for secret in
            named.iter().chain(&granted).filter_map(|(namespace, name)| self.secret(namespace, name))
        {
            for key in self.keys_in(secret).into_iter().filter(|key| self.key(*key).is_ca) {
                mark(&shared, key);
            }
        }
        for (_, holder) in
            self.holders().filter(|(_, holder)| API_SERVERS_TRUST.contains(&holder.object.group()))
        {
            let in_bundles = holder.certificates.iter().filter(
                |held| matches!(held.field.steps().last(), Some(Step::Key(name)) if name == "caBundle"),
            );
            for key in in_bundles.map(|held| self.certificate(held.certificate).key) {
                if self.key(key).is_ca {
                    mark(&shared, key);
                }
            }
        }
        // The flags only save verifying again for a CA that is known to be shared, so any order gives one result.
        (0..self.certificates.len()).into_par_iter().for_each(|at| {
            if let Some(key) = self.signer_elsewhere(CertificateId(at), &shared) {
                mark(&shared, key);
            }
        });
        let mut waiting: Vec<_> =
            self.keys().map(|(id, _)| id).filter(|id| is_marked(&shared, *id)).collect();
        while let Some(key) = waiting.pop() {
            for certificate in &self.key(key).certificates {
                if let Signer::Verified(parent) = self.signer(*certificate)
                    && !is_marked(&shared, parent)
                {
                    mark(&shared, parent);
                    waiting.push(parent);
                }
            }
        }
        for (key, is_shared) in self.keys.iter_mut().zip(shared) {
            key.is_shared = is_shared.into_inner();
        }

        let holds_one_at_home = |secret: &Secret| {
            let mut keys = self.keys_in(secret).into_iter().map(|key| self.key(key));
            keys.any(|key| key.is_shared && key.home == Some(&secret.namespace))
        };
        let at_home = self.secrets().filter(|secret| holds_one_at_home(secret));
        let at_home: Vec<_> = at_home.map(|secret| (secret.namespace.clone(), secret.name.clone())).collect();
        for (namespace, name) in at_home.iter().chain(&named) {
            if let Some(secret) = self.secrets.get_mut(namespace).and_then(|by_name| by_name.get_mut(name)) {
                secret.is_shared = true;
            }
        }
    }

    /// Those that ClusterIssuers name, and those from which these are ordered. This needs no key, so it
    /// also holds for a repository in which the Secrets are encrypted or yet to be issued.
    fn secrets_behind_cluster_issuers(&self) -> HashSet<(String, String)> {
        let mut found = HashSet::new();
        let mut waiting: Vec<_> = self.secrets().filter(|secret| secret.serves_cluster_issuer()).collect();
        while let Some(secret) = waiting.pop() {
            if found.insert((secret.namespace.clone(), secret.name.clone())) {
                let issuance = self.issuances_of(secret).first().copied();
                let issuer =
                    issuance.and_then(|issuance| self.issuers.find(issuance.namespace(), &issuance.issuer));
                let parent = issuer.and_then(|issuer| self.issuers.secret_of(issuer));
                waiting.extend(parent.and_then(|(namespace, name)| self.secret(namespace, name)));
            }
        }
        found
    }

    /// Those that a role names, where it is bound to an account of another namespace.
    fn secrets_granted_elsewhere(&self) -> HashSet<(String, String)> {
        let of_kind = |kind| self.manifests.objects.iter().filter(move |object| object.kind == Some(kind));
        let mut names = HashMap::<_, Vec<String>>::new();
        for object in of_kind(Kind::Role).chain(of_kind(Kind::ClusterRole)) {
            if let Ok(role) = json::parse::<Role>(&object.json)
                && let Objects::Named(named) = Power::ReadSecrets.granted_by(&role.rules)
                && !named.is_empty()
            {
                names.entry((&*object.place.namespace, &*object.place.name)).or_default().extend(named);
            }
        }
        let mut granted = HashSet::new();
        for object in of_kind(Kind::RoleBinding).filter(|_| !names.is_empty()) {
            let namespace = &object.place.namespace;
            let Ok(binding) = Binding::parse(&object.json, namespace) else { continue };
            let mut homes = binding.subjects.iter().filter_map(|(_, subject)| subject.namespace());
            if homes.any(|home| home != namespace) {
                let role_home = if binding.role_kind == Kind::Role { namespace.as_str() } else { "" };
                let named = names.get(&(role_home, &*binding.role_name)).into_iter().flatten();
                granted.extend(named.map(|name| (namespace.clone(), name.clone())));
            }
        }
        granted
    }

    /// The nearest CA above the certificate that has a home, if the certificate belongs to another namespace.
    fn signer_elsewhere(&self, id: CertificateId, shared: &[AtomicBool]) -> Option<KeyId> {
        let known = self.certificate(id);
        // A certificate belongs where its key lies. Others may hold it only to trust it.
        let holders = match &self.key(known.key).holders {
            with_key if !with_key.is_empty() => with_key,
            _ => &known.holders,
        };
        let is_away_from = |home: &str| {
            let mut namespaces =
                holders.iter().map(|id| self.holder(*id).namespace()).filter(|name| !name.is_empty());
            namespaces.clone().next().is_some() && namespaces.all(|namespace| namespace != home)
        };
        let would_be_news = |candidate: &CertificateId| {
            let authority = self.certificate(*candidate);
            match self.key(authority.key).home {
                Some(home) => !is_marked(shared, authority.key) && is_away_from(home),
                None => !is_root(authority) && !self.candidates(authority).likeliest.is_empty(),
            }
        };
        if !self.candidates(known).likeliest.iter().any(would_be_news) {
            return None;
        }
        let mut certificate = id;
        for _ in 0..MOST_OUTSIDE {
            let Signer::Verified(signer) = self.signer(certificate) else { return None };
            match self.key(signer).home {
                Some(home) => return is_away_from(home).then_some(signer),
                None => certificate = *self.key(signer).certificates.first()?,
            }
        }
        None
    }
}

fn mark(shared: &[AtomicBool], key: KeyId) {
    if let Some(flag) = shared.get(key.0) {
        flag.store(true, Relaxed);
    }
}

fn is_marked(shared: &[AtomicBool], key: KeyId) -> bool {
    shared.get(key.0).is_some_and(|flag| flag.load(Relaxed))
}
