//! The stored data beside the new, for a write that someone could have made by mistake.

use std::collections::HashSet;

use crate::material::{CLOCK_SKEW, Certificate, PrivateKey, PublicKey};
use crate::resource::certificate::NEXT_PRIVATE_KEY;
use crate::resource::{Field, HELM_RELEASE};
use crate::rules::core::copies;
use crate::rules::findings::Finding;
use crate::rules::prelude::*;

/// They empty a deleted namespace, collect orphans and publish the cluster's own CAs. Other accounts of
/// `kube-system` are not here, since add-ons that sync Secrets run there too.
pub const CONTROL_PLANE_WRITERS: &[&str] = &[
    "system:apiserver",
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:legacy-service-account-token-cleaner",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:root-ca-cert-publisher",
];

/// A generated bundle only follows its sources, and the mistake is made there.
pub const GENERATED_COPY_LABELS: &[&str] = &["trust.cert-manager.io/bundle"];

/// The last numbers of two extended key usages.
pub const SERVER_AUTH: u8 = 1;
pub const CLIENT_AUTH: u8 = 2;

pub struct Change<'c, 'a> {
    pub case: &'c Case<'a>,
    /// The stored object, with the entry that it had.
    pub stored: Case<'a>,
    pub old: &'a Data<'a>,
    /// Absent for a DELETE.
    pub new: Option<&'a Data<'a>>,
}

impl<'c, 'a> Change<'c, 'a> {
    /// Absent if no key or certificate is at stake, or if the writer is one whose job this is.
    pub fn of(case: &'c Case<'a>) -> Option<Self> {
        let (resource, new) =
            if case.is_deletion { (case.resource, None) } else { (case.old()?, Some(case.resource.data()?)) };
        let old = resource.data()?;
        // A release's record and cert-manager's next key are copies that come and go by design.
        let is_transient = resource.secret_type() == Some(HELM_RELEASE)
            || resource.meta.labels.get(NEXT_PRIVATE_KEY).is_some();
        if is_transient || CONTROL_PLANE_WRITERS.contains(&case.user) || case.keeps_data() {
            return None;
        }
        if old.contents().keys.is_empty() && old.contents().certificates.is_empty() {
            return None;
        }
        let stored = Case::new(case.context(), resource);
        let is_owners = stored.classification.matched.as_ref().is_some_and(|matched| {
            !case.user.is_empty() && matched.writers().is_given() && matched.writers().admits(case.user)
        });
        let is_generated =
            |labelled: &Case| GENERATED_COPY_LABELS.iter().any(|key| labelled.labels.get(key).is_some());
        let is_copy = copies::marks(&stored).next().is_some() || is_generated(&stored) || is_generated(case);
        (!is_owners && !is_copy).then_some(Self { case, stored, old, new })
    }

    pub fn now(&self) -> i64 {
        self.case.clock.now()
    }

    /// Each private key that the write drops, with the first field that held it.
    pub fn dropped_keys(&self) -> Vec<(&'a Field<'a>, &'a PrivateKey)> {
        let kept = self.new.into_iter().flat_map(|new| &new.contents().keys);
        let mut seen: HashSet<_> = kept.filter_map(|key| Some(key.parsed.as_ref()?.fingerprint())).collect();
        let held = self.old.contents().keys.iter();
        held.filter_map(|key| Some((self.old.fields.get(key.value)?, key.parsed.as_ref()?)))
            .filter(|(_, key)| seen.insert(key.fingerprint()))
            .collect()
    }

    /// What could not be searched may hold what seems lost, so then the finding is no reason to deny.
    pub fn report(&self, out: &mut Findings, finding: Finding) {
        let is_whole = self
            .new
            .is_none_or(|new| new.contents().unopened.is_empty() && self.old.contents().unopened.is_empty());
        out.push(Finding {
            certain: is_whole,
            only_warns: !is_whole || self.case.is_by_cert_manager(),
            ..finding
        });
    }
}

/// The bytes by which two certificates are of one key.
pub fn key_bytes(certificate: &Certificate) -> &[u8] {
    match certificate.public_key() {
        PublicKey::Rsa { modulus: bytes, .. } | PublicKey::Ec(_, bytes) | PublicKey::Ed25519(bytes) => bytes,
        _ => certificate.der(),
    }
}

/// When cert-manager and most operators renew.
pub fn is_in_last_third(certificate: &Certificate, now: i64) -> bool {
    now + CLOCK_SKEW >= certificate.not_after - (certificate.not_after - certificate.not_before) / 3
}

/// Whether peers may be trusting it. They can trust a self-signed server only by that very certificate.
pub fn counts_as_ca(certificate: &Certificate, now: i64) -> bool {
    let is_self_signed_server = || {
        certificate.is_self_issued()
            && certificate.issuer_key_id().is_none_or(|id| Some(id) == certificate.key_id())
            && certificate.allows(SERVER_AUTH)
    };
    certificate.not_after >= now
        && (certificate.is_ca() || is_self_signed_server() && !is_in_last_third(certificate, now))
}
