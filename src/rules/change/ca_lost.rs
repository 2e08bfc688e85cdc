//! The rule `ca-lost`.

use std::collections::{BTreeMap, HashSet};

use super::ca_replaced;
use super::comparison::{Change, counts_as_ca, is_in_last_third, key_bytes};
use super::consent::{Consent, Retire};
use crate::material::{Certificate, Chain, Pin};
use crate::resource::Field;
use crate::rules::core::keys::pin_of;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[Check::secret(check).only_for(Writes::Updates).also_on_delete()],
    ..Rule::new("ca-lost", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A write or a deletion takes away the key of a CA that has not expired.",
    why: "Nothing that it signed can be renewed, and clients that trust it refuse whatever another CA signs. \
        A chart that calls `genCA` does this at every upgrade. [Changes](changes.md) says which \
        replacements are sound.",
    fix: "Have every client trust the new CA first. Then consent with the annotation `pki-contract/retire`, \
        which the message gives.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: mesh-root, namespace: shop}
stringData: {tls.crt: <other CA certificate>, tls.key: <other CA key>}",
    )
    .replacing(
        "\
apiVersion: v1
kind: Secret
metadata: {name: mesh-root, namespace: shop}
stringData: {tls.crt: <CA certificate>, tls.key: <CA key>}",
    ),
};

/// Each dropped CA is held against each new one, so both are counted.
const MOST_CAS: usize = 32;
const MOST_ANCESTORS: usize = 8;
/// cert-manager's CA injector hands such a Secret's CA to all who trust it.
const INJECTED: &str = "cert-manager.io/allow-direct-injection";

pub(super) struct Loss<'a> {
    field: &'a Field<'a>,
    pin: Pin,
    /// Absent for a key that lies alone.
    certificate: Option<&'a Certificate>,
}

fn check(case: &Case, _: &Data, out: &mut Findings) {
    let Some(change) = Change::of(case) else { return };
    let losses = losses(&change);
    if losses.is_empty() || is_left_to_ca_replaced(case) {
        return;
    }
    let consent = Consent::of(case);
    let is_replaced = change.new.is_some_and(|new| !new.contents().keys.is_empty());
    let (verb, harm) = if is_replaced {
        ("replaces", "whose clients will refuse the new one; have them trust both first")
    } else {
        ("removes", "so nothing that it signed can be renewed; move its clients to another CA first")
    };
    for Loss { field, pin, certificate } in losses.into_iter().filter(|loss| !consent.covers(loss.pin)) {
        let whose = match certificate.map(|found| (found.is_ca(), found.subject_name())) {
            Some((true, name)) => format!("the CA \"{}\"", Quoted(&name)),
            Some((false, name)) => format!("the self-signed \"{}\"", Quoted(&name)),
            None => "a CA".into(),
        };
        let message = format!("{verb} the key of {whose}, {harm}, then {}", Retire(&[pin]));
        change.report(out, RULE.finding(field, message).about(About::pin(pin)));
    }
}

/// One cause is one finding, as long as that does not turn a denial into a warning.
fn is_left_to_ca_replaced(case: &Case) -> bool {
    let theirs = ca_replaced::RULE.action(case.contract);
    [Action::Deny, RULE.action(case.contract)].contains(&theirs) && ca_replaced::replacement(case).is_some()
}

/// The CAs whose keys go with no sound successor, consented to or not.
pub(super) fn losses<'a>(change: &Change<'_, 'a>) -> Vec<Loss<'a>> {
    let (old, mut cas) = (change.old, BTreeMap::new());
    for (_, found) in old.pairs().filter(|(_, found)| counts_as_ca(&found.certificate, change.now())) {
        cas.insert(found.certificate.public_key().id(), found);
    }
    let is_key_alone = change.stored.role() == Some(EntryRole::Ca) && old.pairs().next().is_none();
    if cas.is_empty() && !is_key_alone || is_next_generation(change) {
        return Vec::new();
    }
    let dropped = change.dropped_keys().into_iter().filter_map(|(field, key)| {
        if is_key_alone {
            return Some(Loss { field, pin: pin_of(key, old.budget)?, certificate: None });
        }
        let certificate = &cas.get(&key.id(old.budget))?.certificate;
        Some(Loss { field, pin: certificate.pin(), certificate: Some(certificate) })
    });
    let mut losses: Vec<_> = dropped.take(MOST_CAS).collect();
    if let Some(succession) = losses.first().and_then(|_| Succession::of(change)) {
        losses.retain(|loss| !loss.certificate.is_some_and(|lost| succession.is_sound_for(lost)));
    }
    losses
}

/// An operator that keeps a CA's key apart from its certificates announces a new key in an annotation.
fn is_next_generation(change: &Change) -> bool {
    let key = change.stored.entry().and_then(|entry| entry.generation_annotation.as_deref());
    let Some((key, new)) = key.zip(change.new) else { return false };
    let [before, after] = [&change.stored, change.case].map(|case| case.resource.meta.annotations.get(key));
    after.is_some() && after != before && !new.contents().keys.is_empty()
}

/// What the write brings in place of the keys that it drops.
struct Succession<'c, 'a> {
    change: &'c Change<'c, 'a>,
    /// The certificates of the keys that are new.
    successors: Vec<&'a Certificate>,
    /// The public key of every certificate that the Secret will hold.
    kept: HashSet<&'a [u8]>,
}

impl<'c, 'a> Succession<'c, 'a> {
    fn of(change: &'c Change<'c, 'a>) -> Option<Self> {
        let new = change.new?;
        let had: HashSet<_> = change.old.pairs().map(|(_, found)| key_bytes(&found.certificate)).collect();
        let successors = new.pairs().map(|(_, found)| &found.certificate);
        let successors =
            successors.filter(|next| next.not_after >= change.now() && !had.contains(key_bytes(next)));
        let kept = new.contents().certificates.iter().map(|found| key_bytes(&found.certificate)).collect();
        Some(Self { change, successors: successors.take(MOST_CAS).collect(), kept })
    }

    fn is_sound_for(&self, lost: &'a Certificate) -> bool {
        let heirs = || self.successors.iter().filter(|next| next.is_ca() || !lost.is_ca());
        heirs().next().is_some()
            && (self.keeps_root_of(lost)
                || self.is_due_and_private(lost)
                || heirs().any(|next| self.share_an_issuer(lost, next)))
    }

    /// The stored certificate that issued this one.
    fn parent(&self, child: &Certificate) -> Option<&'a Certificate> {
        let stored = self.change.old.contents().certificates.iter().map(|found| &found.certificate);
        let named = stored.filter(|parent| !child.is_self_issued() && parent.subject() == child.issuer());
        named.take(MOST_ANCESTORS).max_by_key(|parent| child.points_at(parent))
    }

    fn keeps_root_of(&self, lost: &'a Certificate) -> bool {
        let line = std::iter::successors(Some(lost), |child| self.parent(child));
        line.take(MOST_ANCESTORS).any(|ancestor| self.kept.contains(key_bytes(ancestor)))
    }

    /// A regenerated root has the old one's name, so the name alone settles it only if nothing else can.
    fn share_an_issuer(&self, lost: &Certificate, next: &Certificate) -> bool {
        if lost.is_self_issued() || next.is_self_issued() || lost.issuer() != next.issuer() {
            return false;
        }
        match lost.issuer_key_id().zip(next.issuer_key_id()) {
            Some((before, after)) => before == after,
            None => self
                .parent(lost)
                .is_none_or(|parent| self.change.old.verifier.chain(next, &[], &[parent]) != Chain::Broken),
        }
    }

    /// A webhook's controller replaces its own CA in one step when that is due, and republishes it. Such a CA
    /// lies beside the key of the one server that it signed, or is injected.
    fn is_due_and_private(&self, lost: &Certificate) -> bool {
        let Change { old, stored, .. } = self.change;
        let has_its_leaf = || {
            old.pairs()
                .any(|(_, found)| !found.certificate.is_ca() && found.certificate.issuer() == lost.subject())
        };
        is_in_last_third(lost, self.change.now())
            && (stored.resource.meta.annotations.get(INJECTED) == Some("true") || has_its_leaf())
    }
}
