//! `impact`: what a rotation of one CA touches, and the order in which to do it.

mod authority;
mod family;
mod plan;

use std::collections::{BTreeSet, HashSet};

use pki_contract::internals::resource::Kind;
use pki_contract::internals::resource::workload::Workload;
use serde::Serialize;

use crate::index::{CertificateId, HolderId, Index, KeyId, Secret};
use crate::{Object, Place};
pub use authority::Authority;
use family::{Family, users};
use plan::Rotation;
pub use plan::{Action, Item, Step};

/// Each list has an object once, in the order of the input.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Impact<'a> {
    /// The CA's pin, if its key or its certificate is in the input.
    pub pin: Option<String>,
    /// The pin of the CA that takes its place, if one was named.
    pub to: Option<String>,
    /// With `to`: nothing in the input still needs the old CA.
    pub may_remove: Option<bool>,
    /// In the order that causes no outage.
    pub steps: Vec<Step<'a>>,
    /// What may depend on the CA and does not show in any object.
    pub unseen: Vec<&'static str>,
    /// The Secret with the CA's key, if the CA was named by its certificate.
    pub key: Vec<&'a Place>,
    /// Other objects that hold the CA's private key.
    pub key_copies: Vec<&'a Place>,
    /// The objects that use a certificate which it signed.
    pub signed: Vec<&'a Place>,
    /// The same for the CAs below it.
    pub signed_below: Vec<&'a Place>,
    /// Those that name it as their issuer, and whose signature could not be checked.
    pub unverified: Vec<&'a Place>,
    pub issuers: Vec<&'a Place>,
    /// The Certificates, Ingresses and Gateways that those issuers serve.
    pub orders: Vec<&'a Place>,
    /// Other objects that hold its certificate, to trust it.
    pub bundles: Vec<&'a Place>,
    /// What mounts the CA or any of the above. A Deployment stands for its Pods.
    pub workloads: Vec<&'a Place>,
    /// The Ingresses, Gateways and ListenerSets that serve any of the above.
    pub servers: Vec<&'a Place>,
    /// What the input lacks, so that an empty list means "unknown".
    pub gaps: Vec<&'static str>,
}

impl<'a> Impact<'a> {
    pub fn of(index: &Index<'a>, old: &Authority, new: Option<&Authority>) -> Result<Self, String> {
        let (old_keys, new_keys) =
            (old.keys(index)?, new.map(|new| new.keys(index)).transpose()?.unwrap_or_default());
        let old_key = old.choose(index, &old_keys, &new_keys)?;
        let new_key = new.map(|new| new.choose(index, &new_keys, &old_keys)).transpose()?.flatten();
        match (new, old_key, new_key) {
            (Some(_), None, _) => {
                return Err(format!("the certificate of {old} is not in the input; add it"));
            }
            (Some(new), _, None) => {
                return Err(format!("the certificate of {new} is not in the input; add it"));
            }
            (Some(new), ..) if old_key == new_key => {
                return Err(format!("{old} and {new} are one CA; name the old one by its pin"));
            }
            _ => {}
        }
        let rotation = Rotation::new(index, old, old_key, new_key);
        let (steps, pin) = (rotation.steps(), |key: KeyId| index.key(key).pin.to_string());
        let is_ready = steps.iter().all(|step| step.action == Action::Remove || step.done != Some(false));
        let mut impact = Self {
            pin: old_key.map(pin),
            to: new_key.map(pin),
            may_remove: new_key.map(|_| is_ready),
            unseen: rotation.unseen(),
            steps,
            ..Self::default()
        };
        impact.list(index, old, old_key, &rotation.old);

        if old_key.is_none() {
            impact
                .gaps
                .push("the CA's key and certificate are not in the input, so what it signed is unknown");
        }
        if !Workload::KINDS.iter().any(|kind| index.manifests.has_kind(kind.group(), kind.name())) {
            impact.gaps.push("the input has no Pods or workloads, so what mounts these is unknown");
        }
        if !index.manifests.unlisted.is_empty() {
            impact.gaps.push("some kinds could not be listed, and may use the CA too; `check` names them");
        }
        Ok(impact)
    }

    /// Each object goes under the first heading that fits.
    fn list(&mut self, index: &Index<'a>, named: &Authority, key: Option<KeyId>, family: &Family) {
        let own = index.holders().filter(|(_, holder)| named.names(&holder.object.place));
        let mut touched: BTreeSet<HolderId> = own.map(|(id, _)| id).collect();
        let mut list = |holders: BTreeSet<HolderId>| -> Vec<&'a Place> {
            let new = holders.into_iter().filter(|id| {
                !index.holder(*id).is_history() || key.is_some_and(|key| index.key(key).holders.contains(id))
            });
            new.filter(|id| touched.insert(*id)).map(|id| &index.holder(id).object.place).collect()
        };
        let using = |all: &[CertificateId]| all.iter().flat_map(|id| users(index, *id)).collect();
        let pair = key.map(|key| index.key(key));
        self.key = list(pair.and_then(|pair| pair.original).into_iter().collect());
        self.key_copies = list(pair.iter().flat_map(|pair| pair.holders.clone()).collect());
        self.signed = list(using(&family.children));
        self.signed_below = list(using(&family.further));
        self.unverified = list(using(&family.unverified));
        let certificates = pair.iter().flat_map(|pair| &pair.certificates);
        self.bundles = list(certificates.flat_map(|id| index.certificate(*id).holders.clone()).collect());

        let own = named.secret(index);
        let issuers = key.into_iter().flat_map(|key| index.issuers_of(key));
        self.issuers = once(issuers.chain(own.iter().flat_map(|secret| secret.issuers.iter().copied())));
        let serving: HashSet<_> = self.issuers.iter().copied().collect();
        let issuances = index.issuances.iter().filter(|issuance| {
            let issuer = index.issuers.find(issuance.namespace(), &issuance.issuer);
            issuance.secret.is_some() && issuer.is_some_and(|issuer| serving.contains(&issuer.object.place))
        });
        self.orders = once(issuances.clone().map(|issuance| issuance.object));

        let held = touched.iter().map(|id| index.holder(*id));
        let held = held.filter_map(|holder| Some((holder.object.kind?, holder.namespace(), holder.name())));
        let written = issuances.filter_map(|issuance| index.secret_of(issuance)).chain(own);
        let written = written.map(|secret: &Secret| (Kind::Secret, &*secret.namespace, &*secret.name));
        let sources: HashSet<_> = held.chain(written).collect();
        let workloads = index.consumers.workloads.iter().filter(|workload| {
            workload
                .mounts
                .iter()
                .any(|mount| sources.contains(&(mount.kind, workload.namespace(), &*mount.name)))
        });
        self.workloads = once(workloads.map(|workload| workload.controller));
        let servers = index.consumers.servers.iter().filter(|server| {
            server
                .secrets
                .iter()
                .any(|named| sources.contains(&(Kind::Secret, &*named.namespace, &*named.name)))
        });
        self.servers = once(servers.map(|server| server.object));
    }
}

fn once<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<&'a Place> {
    let mut listed = HashSet::new();
    objects.map(|object| &object.place).filter(|place| listed.insert(*place)).collect()
}
