//! The inventory by certificate: each once, at its home, with the objects that hold it.

use std::collections::{BTreeSet, HashMap};

use pki_contract::internals::contract::schema::EntryRole;
use pki_contract::internals::resource::Kind;

use super::bundles::InUse;
use super::describe::{Choice, requests};
use super::{Content, Exposure, Exposures, Held, Holding, Signature};
use crate::count;
use crate::index::{Backend, CertificateId, HolderId, Index, Issuance, KeyId, Signer};

pub(super) fn rows(index: &Index, exposures: &Exposures) -> Vec<Holding> {
    let InUse { single, bundles } = InUse::of(index);
    let single: Vec<_> =
        single.into_iter().filter_map(|id| Some((id, certificate_row(index, exposures, id)?))).collect();
    // Of a key's certificates, the one that lasts longest stands for it as a signer.
    let mut by_expiry: Vec<_> = single.iter().enumerate().collect();
    by_expiry.sort_by_key(|(_, (_, row))| row.not_after);
    let by_key: HashMap<KeyId, usize> =
        by_expiry.into_iter().map(|(at, (id, _))| (index.certificate(*id).key, at)).collect();

    let mut rows = Vec::new();
    for (id, mut row) in single {
        if let Signer::Verified(key) = index.signer(id) {
            row.signed_by = by_key.get(&key).copied();
        }
        rows.push(row);
    }
    add_requests(index, &by_key, &mut rows);
    rows.extend(bundles.iter().filter_map(|(roots, holders)| bundle_row(index, roots, holders)));
    rows.extend(index.holders().filter_map(|(id, _)| key_row(index, exposures, id, &by_key)));
    rows
}

fn key_home(index: &Index, key: KeyId) -> Option<HolderId> {
    index.key(key).original.or(index.key(key).holders.first().copied())
}

fn certificate_row(index: &Index, exposures: &Exposures, id: CertificateId) -> Option<Holding> {
    let known = index.certificate(id);
    let (key, key_home) = (index.key(known.key), key_home(index, known.key));
    let holders: Vec<_> =
        known.holders.iter().copied().filter(|at| !index.holder(*at).is_history()).collect();
    // The key may have a newer certificate, while this one lingers in a bundle.
    let is_superseded = |home: &HolderId| {
        let mut held = index.holder(*home).certificates.iter();
        !holders.contains(home) && held.any(|held| index.certificate(held.certificate).key == known.key)
    };
    let beside_key = key_home.filter(|home| !is_superseded(home));
    let home = beside_key.or_else(|| likeliest_source(index, &holders)).or(key_home)?;

    let holder = index.holder(home);
    let field = holder.certificates.iter().find(|held| held.certificate == id).map(|held| &held.field);
    let choice = Choice::new(index, id, field.or(holder.field_of(known.key))?, key_home.is_some());
    let role = match (choice.is_ca, choice.has_key) {
        (true, true) => EntryRole::Ca,
        (true, false) => EntryRole::TrustAnchor,
        (false, _) => EntryRole::Leaf,
    };
    let mut row = Holding::of_certificate(index, holder, role, choice);
    row.certificates = vec![choice.listed(index)];
    if choice.is_ca && beside_key.is_none() {
        // Whoever renews an object does not renew the CAs that it trusts.
        row.renewed_by.clear();
    }
    let with_key = key.holders.iter().copied().collect();
    add_holders(index, &mut row, key_home.unwrap_or(home), &with_key, &holders);
    if let Some(key_home) = key_home {
        exposures.describe_copies(key_home, &with_key, &mut row);
    }
    Some(row)
}

/// Of the objects that hold a certificate and not its key, the one that the others were most likely made from.
fn likeliest_source(index: &Index, holders: &[HolderId]) -> Option<HolderId> {
    let mut namesakes = HashMap::<&str, usize>::new();
    for id in holders {
        *namesakes.entry(index.holder(*id).name()).or_default() += 1;
    }
    holders.iter().copied().min_by_key(|id| {
        let holder = index.holder(*id);
        let is_data = matches!(holder.object.kind, Some(Kind::Secret | Kind::ConfigMap));
        let is_made = holder.marks.is_copy || holder.marks.owner_reference.is_some();
        let is_consumer = !is_data || !holder.keys.is_empty();
        (
            is_made,
            is_consumer,
            namesakes.get(holder.name()).copied(),
            !holder.namespace().starts_with("kube-"),
        )
    })
}

fn add_holders(
    index: &Index,
    row: &mut Holding,
    first: HolderId,
    with_key: &BTreeSet<HolderId>,
    with_certificate: &[HolderId],
) {
    let all = with_key.iter().chain(with_certificate.iter().filter(|id| !with_key.contains(id)));
    let held = |id: &HolderId| Held {
        place: index.holder(*id).object.place.clone(),
        has_key: with_key.contains(id),
    };
    row.holders = [&first].into_iter().chain(all.filter(|id| **id != first)).map(held).collect();
    row.exposed = with_certificate.iter().chain(with_key).any(|id| index.holder(*id).marks.is_exposed);
    row.exposure = if row.exposed { Exposure::Yes } else { Exposure::No };
}

/// A bundle has expired when all of it has, so the root that lasts longest stands for it.
fn bundle_row(index: &Index, roots: &BTreeSet<CertificateId>, holders: &[HolderId]) -> Option<Holding> {
    let home = likeliest_source(index, holders)?;
    let held = index.holder(home).certificates.iter().filter(|held| roots.contains(&held.certificate));
    let choices = held.map(|held| Choice::new(index, held.certificate, &held.field, false));
    let longest = choices.max_by_key(|choice| choice.not_after)?;
    let title = format!("a bundle of {}", count(roots.len(), "root"));
    let mut listed = longest.listed(index);
    (listed.subject, listed.issuer, listed.public_key) = (title.clone(), String::new(), String::new());
    let mut row = Holding {
        content: Content::Bundle,
        title,
        subject: String::new(),
        issuer: String::new(),
        signer: String::new(),
        signature: Signature::None,
        public_key: String::new(),
        certificates: vec![listed],
        ..Holding::of_certificate(index, index.holder(home), EntryRole::TrustAnchor, longest)
    };
    add_holders(index, &mut row, home, &BTreeSet::new(), holders);
    Some(row)
}

/// The keys that are at home in this object, and that no certificate's row stands for.
fn key_row(
    index: &Index,
    exposures: &Exposures,
    id: HolderId,
    certified: &HashMap<KeyId, usize>,
) -> Option<Holding> {
    let holder = index.holder(id);
    let is_own = |key| !certified.contains_key(&key) && key_home(index, key) == Some(id);
    let own: Vec<_> = holder.keys.iter().filter(|held| held.key.is_none_or(is_own)).collect();
    let first = own.first()?;
    let keys = || own.iter().filter_map(|held| held.key).map(|key| index.key(key));
    let is_ca = keys().any(|key| key.is_ca) || holder.marks.role == Some(EntryRole::Ca);
    let mut row = Holding::of_keys(index, holder, if is_ca { EntryRole::Ca } else { EntryRole::Credentials });
    row.field = first.field.to_string();
    row.public_key = first.key.map(|key| index.key(key).pin.to_string()).unwrap_or_default();
    let with_key = keys().flat_map(|key| key.holders.iter().copied()).chain([id]).collect();
    add_holders(index, &mut row, id, &with_key, &[]);
    exposures.describe_copies(id, &with_key, &mut row);
    Some(row)
}

/// The Certificates whose Secrets have no certificate yet, each below the CA that its issuer names.
fn add_requests(index: &Index, by_key: &HashMap<KeyId, usize>, rows: &mut Vec<Holding>) {
    let is_issued = |issuance: &Issuance| {
        let secret = issuance.secret.as_ref().and_then(|(name, _)| index.secret(issuance.namespace(), name));
        secret.iter().flat_map(|secret| &secret.holders).any(|id| !index.holder(*id).certificates.is_empty())
    };
    let waiting: Vec<_> = requests(index).filter(|issuance| !is_issued(issuance)).collect();
    let numbered = waiting.iter().zip(rows.len()..);
    let by_secret: HashMap<(&str, &str), usize> = numbered
        .filter_map(|(issuance, at)| Some(((issuance.namespace(), issuance.secret.as_ref()?.0.as_str()), at)))
        .collect();
    let row_of = |place: (&str, &str)| {
        let keys = index.secret(place.0, place.1).map(|secret| index.keys_in(secret)).unwrap_or_default();
        keys.iter().find_map(|key| by_key.get(key)).or(by_secret.get(&place)).copied()
    };
    for issuance in &waiting {
        let (mut row, issuer) =
            (Holding::of_request(issuance), index.issuers.find(issuance.namespace(), &issuance.issuer));
        row.signed_by = issuer.and_then(|issuer| row_of(index.issuers.secret_of(issuer)?));
        if issuer.is_some_and(|issuer| issuer.backend == Backend::SelfSigned) {
            row.signature = Signature::Itself;
        }
        rows.push(row);
    }
}
