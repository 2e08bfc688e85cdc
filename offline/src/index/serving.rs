//! The certificate behind a name: whether a Secret covers a host, and which Secrets a webhook may serve.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::resource::{Kind, is_subdomain};

use super::chains::{SERVER_AUTH, last_key};
use super::consumers::{Injection, ServiceName, Webhook};
use super::{Backend, Chain, Index, Issuance, Secret};

/// Whether a certificate with this DNS name can serve the host, as Go has it: a star is one whole label.
/// A host that is itself a wildcard stands for many, and one of them is enough. Both are in small letters.
pub fn covers(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.strip_prefix('*')) {
        (_, Some(suffix)) => name.ends_with(suffix),
        (Some(parent), None) => host.split_once('.').is_some_and(|(_, rest)| rest == parent),
        (None, None) => name == host,
    }
}

/// The Secrets that the server behind a webhook may take its certificate from.
#[derive(Default)]
pub struct Candidates<'i, 'a> {
    /// Those whose certificate covers the Service's name.
    pub named: Vec<&'i Secret<'a>>,
    /// Those whose certificate does not.
    pub misnamed: Vec<&'i Secret<'a>>,
    /// It may have one more that cannot be seen.
    pub is_open: bool,
}

impl<'a> Index<'a> {
    /// The DNS names of the Secret's certificate, in small letters. Where cert-manager writes it, the
    /// Certificate's names count, since it issues again when they change. Absent if nothing tells.
    pub fn served_names(&self, secret: &Secret) -> Option<BTreeSet<String>> {
        let (chains, issuances) = (self.chains_in(secret), self.issuances_of(secret));
        let mut names = BTreeSet::new();
        // An issuer may add names to a request that has none.
        if !issuances.iter().any(|issuance| issuance.has_dns_names) {
            let issued = chains.iter().flat_map(|chain| self.x509(chain.certificate).dns_names());
            names.extend(issued.map(str::to_ascii_lowercase));
        }
        for issuance in &issuances {
            names.extend(self.requested_names(issuance)?);
        }
        (!chains.is_empty() || !issuances.is_empty()).then_some(names)
    }

    /// Absent if a name is a placeholder. ACME and Vault repeat the common name as a DNS name.
    fn requested_names(&self, issuance: &Issuance) -> Option<Vec<String>> {
        let is_name = |name: &str| is_subdomain(name.trim_start_matches("*."));
        let listed = issuance.dns_names.iter().filter(|_| issuance.has_dns_names);
        let mut names: Vec<_> = listed.map(|(name, _)| name.clone()).collect();
        let is_plain = names.iter().all(|name| is_name(name)) && !issuance.common_name.contains(['$', '<']);
        let issuer = self.issuers.find(issuance.namespace(), &issuance.issuer);
        if issuer.is_none_or(|issuer| issuer.backend == Backend::External) && is_name(&issuance.common_name) {
            names.push(issuance.common_name.clone());
        }
        is_plain.then_some(names)
    }

    /// The Secret whose CA the injector copies.
    pub fn injected_secret(&self, injection: &Injection) -> Option<&Secret<'a>> {
        let (namespace, name) = injection.source.as_ref()?;
        match injection.kind {
            Kind::Secret => self.secret(namespace, name),
            _ => self.secret(namespace, &self.certificate_named(namespace, name)?.secret.as_ref()?.0),
        }
    }

    /// For each Service and injection among the webhooks, worked out once: a chart may have hundreds of CRDs.
    pub fn served_webhooks(&self) -> Vec<(Vec<&Webhook<'a>>, Candidates<'_, 'a>)> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for webhook in &self.consumers.webhooks {
            let injected = webhook.injection.as_ref().map(|from| (from.annotation, &from.source));
            groups.entry((&webhook.service, injected)).or_default().push(webhook);
        }
        let with_candidates = |((service, _), webhooks): ((&Option<ServiceName>, _), Vec<_>)| {
            let injection = webhooks.first().and_then(|first: &&Webhook| first.injection.as_ref());
            let found = service.as_ref().map(|service| self.candidates_behind(service, injection));
            (webhooks, found.unwrap_or_default())
        };
        groups.into_iter().map(with_candidates).collect()
    }

    fn candidates_behind(&self, service: &ServiceName, injection: Option<&Injection>) -> Candidates<'_, 'a> {
        let (mut found, mut secrets) = (Candidates::default(), BTreeMap::new());
        let mounts = self.consumers.behind(service).flat_map(|workload| &workload.mounts);
        for mount in mounts.filter(|mount| mount.kind == Kind::Secret) {
            let Some(secret) = self.secret(&service.namespace, &mount.name) else {
                found.is_open |= !(mount.is_optional && self.has_all(Kind::Secret));
                continue;
            };
            let chains = self.chains_in(secret);
            let is_taken = match chains.is_empty() {
                true => mount.takes("tls.crt"),
                false => chains.iter().any(|chain| mount.takes(last_key(chain.field))),
            };
            secrets.extend(is_taken.then_some(((&secret.namespace, &secret.name), secret)));
        }
        let injected = injection.and_then(|injection| self.injected_secret(injection));
        let injected = injected.filter(|secret| self.holds_leaf(secret));
        secrets.extend(injected.map(|secret| ((&secret.namespace, &secret.name), secret)));
        let host = service.host();
        for secret in secrets.into_values() {
            match self.served_names(secret).map(|names| names.iter().any(|name| covers(name, &host))) {
                Some(true) => found.named.push(secret),
                Some(false) if self.holds_leaf(secret) => found.misnamed.push(secret),
                // With a CA's key the server can make its own certificate.
                Some(false) => found.is_open = true,
                None => found.is_open |= !self.is_filled(secret) || !self.issuances_of(secret).is_empty(),
            }
        }
        found
    }

    /// It holds a server's certificate, or will.
    fn holds_leaf(&self, secret: &Secret) -> bool {
        let can_serve = |chain: &Chain| {
            let certificate = self.x509(chain.certificate);
            certificate.allows(SERVER_AUTH) && (!certificate.is_ca() || !certificate.dns_names().is_empty())
        };
        match self.chains_in(secret).as_slice() {
            [] => self.issuances_of(secret).iter().any(|issuance| !issuance.is_ca),
            chains => chains.iter().any(can_serve),
        }
    }

    /// It is in the input with its data, and not as an empty shell or under encryption.
    fn is_filled(&self, secret: &Secret) -> bool {
        secret.object.is_some_and(|object| {
            let keys = super::secrets::data_keys(object);
            object.encrypted_keys.is_empty() && !keys.is_empty() && !keys.iter().any(|key| key == "tls.crt")
        })
    }
}
