//! From the index to the inventory's rows.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::contract::schema::{Date, EntryRole};
use pki_contract::internals::resource::{FieldPath, Kind};

use super::exposure::Exposures;
use super::{Exposure, Holding, Listed, renewal};
use crate::index::{CertificateId, Holder, HolderId, Index, KeyId, Order, Signer};
use crate::{Object, Place};

/// A row, and what links it to others.
struct Row {
    holding: Holding,
    holder: Option<HolderId>,
    certificate: Option<CertificateId>,
}

/// A certificate that a row could describe.
#[derive(Clone, Copy)]
struct Choice<'h> {
    certificate: CertificateId,
    field: &'h FieldPath,
    has_key: bool,
    is_ca: bool,
    not_after: i64,
}

pub fn all(index: &Index) -> Vec<Holding> {
    let exposures = Exposures::of(index);
    let mut rows = Vec::new();
    for (id, holder) in index.holders() {
        let is_empty = holder.keys.is_empty() && holder.certificates.is_empty();
        if !is_empty && (!holder.is_history() || !holder.keys.is_empty()) {
            rows.extend(rows_of(index, id, holder, &exposures));
        }
    }
    let certificates = index.orders.iter().filter(|order| order.object.kind == Some(Kind::Certificate));
    rows.extend(certificates.map(|order| Row { holding: of_order(order), holder: None, certificate: None }));

    let objects = index.manifests.objects.iter().enumerate();
    let positions: HashMap<&Place, usize> = objects.map(|(at, object)| (&object.place, at)).collect();
    rows.sort_by_cached_key(|row| positions.get(&row.holding.place).copied());
    link(index, &mut rows);
    rows.into_iter().map(|row| row.holding).collect()
}

fn blank(object: &Object, role: EntryRole, owner: &str, exposed: bool) -> Holding {
    Holding {
        place: object.place.clone(),
        role: role.word(),
        owner: owner.into(),
        subject: String::new(),
        issuer: String::new(),
        signer: String::new(),
        signed_by: None,
        same_as: None,
        expires: String::new(),
        not_after: None,
        renewed_by: String::new(),
        exposed,
        exposure: if exposed { Exposure::Yes } else { Exposure::No },
        reachable_by: None,
        field: String::new(),
        has_key: false,
        is_ca: role == EntryRole::Ca,
        dns_names: Vec::new(),
        is_extra: false,
        certificates: Vec::new(),
    }
}

fn of_order(order: &Order) -> Holding {
    let role = order.role.unwrap_or(if order.is_ca { EntryRole::Ca } else { EntryRole::Leaf });
    Holding {
        issuer: order.issuer.clone(),
        signer: order.issuer.clone(),
        renewed_by: renewal::CERT_MANAGER.into(),
        dns_names: order.dns_names.iter().map(|(name, _)| name.clone()).collect(),
        ..blank(order.object, role, &order.owner, order.is_exposed)
    }
}

fn rows_of(index: &Index, id: HolderId, holder: &Holder, exposures: &Exposures) -> Vec<Row> {
    let keys: HashSet<KeyId> = holder.keys.iter().filter_map(|held| held.key).collect();
    let choice = |certificate, field| {
        let known = index.certificate(certificate);
        let (is_ca, not_after) = (known.certificate.is_ca(), known.certificate.not_after);
        Choice { certificate, field, has_key: keys.contains(&known.key), is_ca, not_after }
    };
    let in_use = holder.certificates.iter().filter(|_| !holder.is_history());
    let held: Vec<Choice> = in_use.map(|held| choice(held.certificate, &held.field)).collect();
    // Some operators keep a CA's key in one Secret and its certificate in another.
    let apart = || {
        let mut keys = holder.keys.iter().filter(|_| !holder.is_history());
        keys.find_map(|held| Some(choice(index.certificate_of(held.key?)?, &held.field)))
    };
    let main = main_certificate(&held).or_else(apart);
    let role = holder.marks.role.unwrap_or(match main {
        _ if keys.iter().any(|key| index.key(*key).is_ca) => EntryRole::Ca,
        Some(main) if main.is_ca && holder.keys.is_empty() => EntryRole::TrustAnchor,
        Some(main) if !main.is_ca => EntryRole::Leaf,
        _ => EntryRole::Credentials,
    });

    let row = |role, choice: Option<Choice>| {
        let mut holding = blank(holder.object, role, &holder.marks.owner, holder.marks.is_exposed);
        if let Some(choice) = choice {
            describe(index, choice, &mut holding);
        }
        Row { holding, holder: Some(id), certificate: choice.map(|choice| choice.certificate) }
    };
    let mut first = row(role, main);
    (first.holding.exposure, first.holding.reachable_by) = exposures.of_holder(index, holder);
    first.holding.has_key |= main.is_none();
    first.holding.renewed_by = renewal::renewer(index, holder);
    first.holding.certificates = held.iter().map(|choice| listed(index, choice)).collect();

    let mut seen = HashSet::new();
    let sooner = held.iter().filter(|other| main.is_some_and(|main| other.not_after < main.not_after));
    let extra = sooner.filter(|other| seen.insert(other.certificate)).map(|other| {
        let mut row = row(if other.is_ca { EntryRole::TrustAnchor } else { EntryRole::Leaf }, Some(*other));
        row.holding.is_extra = true;
        row.holding.renewed_by.clone_from(&first.holding.renewed_by);
        row
    });
    let mut rows: Vec<_> = extra.collect();
    rows.push(first);
    rows
}

/// One whose key is there too, a CA's before a leaf's. Otherwise a leaf, or the CA that lasts longest.
fn main_certificate<'h>(held: &[Choice<'h>]) -> Option<Choice<'h>> {
    let with_key =
        held.iter().filter(|choice| choice.has_key).min_by_key(|choice| (!choice.is_ca, choice.not_after));
    let leaf = || held.iter().find(|choice| !choice.is_ca);
    let longest = || held.iter().rev().max_by_key(|choice| choice.not_after);
    with_key.or_else(leaf).or_else(longest).copied()
}

fn describe(index: &Index, choice: Choice, holding: &mut Holding) {
    let certificate = &index.certificate(choice.certificate).certificate;
    holding.subject = certificate.subject_name();
    holding.issuer = certificate.issuer_name();
    holding.signer = certificate.issuer_name();
    holding.expires = Date(choice.not_after).to_string();
    holding.not_after = Some(choice.not_after);
    holding.field = choice.field.to_string();
    (holding.has_key, holding.is_ca) = (choice.has_key, choice.is_ca);
    holding.dns_names = certificate.dns_names().into_iter().map(String::from).collect();
}

fn listed(index: &Index, choice: &Choice) -> Listed {
    let known = index.certificate(choice.certificate);
    Listed {
        field: choice.field.to_string(),
        subject: known.certificate.subject_name(),
        issuer: known.certificate.issuer_name(),
        public_key: index.key(known.key).pin.to_string(),
        not_before: known.certificate.not_before,
        not_after: choice.not_after,
        is_ca: choice.is_ca,
        has_key: choice.has_key,
    }
}

/// Points each row at its signer's, and at the row of the original.
fn link(index: &Index, rows: &mut [Row]) {
    // Of the rows for one key, the one that stands for it: the original, else one with the key, else the first.
    let mut by_key = HashMap::<KeyId, (u8, usize, String)>::new();
    for (at, row) in rows.iter().enumerate() {
        let Some(key) = row.certificate.map(|id| index.certificate(id).key) else { continue };
        let rank = if row.holder == index.key(key).original { 0 } else { 2 - u8::from(row.holding.has_key) };
        if by_key.get(&key).is_none_or(|(best, ..)| rank < *best) {
            by_key.insert(key, (rank, at, row.holding.place.full_name()));
        }
    }
    let certificates: Vec<_> = rows.iter().map(|row| row.certificate).collect();
    for (at, row) in rows.iter_mut().enumerate() {
        let Some(id) = row.certificate else { continue };
        let own_key = index.certificate(id).key;
        let original = by_key.get(&own_key).filter(|(_, original, _)| *original != at);
        row.holding.same_as =
            original.map(|(_, at, _)| *at).filter(|at| certificates.get(*at) == Some(&Some(id)));
        let is_published =
            row.holding.is_ca && !row.holding.has_key && !index.key(own_key).holders.is_empty();
        let signer = match index.signer(id) {
            _ if is_published && row.holding.same_as.is_some() => original,
            Signer::Verified(key) => by_key.get(&key),
            Signer::Itself | Signer::Unverified | Signer::Absent => None,
        };
        if let Some((_, position, name)) = signer {
            row.holding.signed_by = Some(*position);
            row.holding.signer.clone_from(name);
        }
    }
}
