//! The way `issuer`: to a signature, also through an issuer that has a copy of the key.

use std::collections::HashSet;

use pki_contract::internals::access::{Extent, Power, Way};
use pki_contract::internals::resource::rbac::Subject;

use super::bindings::{Bindings, CLUSTER};
use super::edge::{Edge, scopes_of, through};
use super::{KeySecret, Reach, subjects, ways};

impl<'a> Reach<'_, 'a> {
    pub(super) fn signatures(&self, bindings: &Bindings<'a>, key: &KeySecret) -> Vec<Edge<'a>> {
        let Some(secret) = self.index.secret(key.namespace, key.name) else { return Vec::new() };
        let of_copies = self.index.keys_in(secret).into_iter().flat_map(|id| self.index.issuers_of(id));
        let (mut edges, mut served) = (Vec::new(), HashSet::new());
        for issuer in secret.issuers.iter().copied().chain(of_copies) {
            let namespace = issuer.place.namespace.as_str();
            let scopes: Vec<_> = match namespace {
                CLUSTER => self.requesting_scopes(bindings),
                _ => scopes_of(namespace).collect(),
            };
            for scope in scopes.into_iter().filter(|scope| served.insert(*scope)) {
                edges.extend(through(self.requesters(bindings, scope), issuer));
            }
            // Every scope is served by now.
            if namespace == CLUSTER {
                break;
            }
        }
        if self.index.holds_ca_key(secret) {
            edges.extend(self.issuer_writers(bindings, key.namespace));
        }
        edges
    }

    fn requesting_scopes(&self, bindings: &Bindings<'a>) -> Vec<&'a str> {
        let powers =
            self.deputies.signers.iter().map(|signer| signer.power).chain([Power::RequestCertificates]);
        powers.flat_map(|power| bindings.scopes(power)).collect()
    }

    fn requesters(&self, bindings: &Bindings<'a>, scope: &str) -> Vec<Edge<'a>> {
        let mut edges = ways::by_rows(bindings, Extent::Signing, scope);
        // A confined deputy asks as the Pod's account, which the Pod's writer picks.
        let has_account = subjects(&edges).any(|subject| subject.namespace() == Some(scope));
        for signer in self.deputies.signers.iter().filter(|signer| has_account || !signer.is_confined) {
            edges.extend(through(bindings.on_all(Way::Issuer, signer.power, scope), signer.object));
        }
        edges
    }

    /// cert-manager does not ask whether an issuer's writer may read the Secret that it names.
    fn issuer_writers(&self, bindings: &Bindings<'a>, namespace: &str) -> Vec<Edge<'a>> {
        let may_request =
            |subject: &Subject| bindings.allows(subject, Power::RequestCertificates, namespace, "");
        let writers =
            scopes_of(namespace).flat_map(|scope| bindings.on_all(Way::Issuer, Power::WriteIssuers, scope));
        let mut edges: Vec<_> = writers.map(|edge| edge.only_for(may_request)).collect();
        if namespace == self.index.issuers.cluster_namespace {
            let requesters = bindings.anywhere(Power::RequestCertificates);
            let writers = bindings.on_all(Way::Issuer, Power::WriteClusterIssuers, CLUSTER);
            edges.extend(
                writers.into_iter().map(|edge| edge.only_for(|subject| requesters.contains(subject))),
            );
        }
        edges
    }
}
