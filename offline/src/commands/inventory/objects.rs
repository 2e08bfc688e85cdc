//! The inventory by object.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::contract::schema::EntryRole;

use super::describe::{Choice, requests, secret_of};
use super::{Exposures, Holding};
use crate::Place;
use crate::index::{CertificateId, Holder, HolderId, Index, KeyId, Signer};

/// A row, and what links it to others.
struct Row {
    holding: Holding,
    holder: Option<HolderId>,
    certificate: Option<CertificateId>,
}

pub(super) fn rows(index: &Index, exposures: &Exposures) -> Vec<Holding> {
    let mut rows = Vec::new();
    for (id, holder) in index.holders() {
        if !holder.keys.is_empty() || !holder.is_history() && !holder.certificates.is_empty() {
            rows.extend(rows_of(index, id, holder, exposures));
        }
    }
    let requested = requests(index).map(Holding::of_request);
    rows.extend(requested.map(|holding| Row { holding, holder: None, certificate: None }));

    let objects = index.manifests.objects.iter().enumerate();
    let positions: HashMap<&Place, usize> = objects.map(|(at, object)| (&object.place, at)).collect();
    rows.sort_by_cached_key(|row| positions.get(&row.holding.place).copied());
    link(index, &mut rows);
    rows.into_iter().map(|row| row.holding).collect()
}

fn rows_of(index: &Index, id: HolderId, holder: &Holder, exposures: &Exposures) -> Vec<Row> {
    let keys: HashSet<KeyId> = holder.keys.iter().filter_map(|held| held.key).collect();
    let choice = |certificate, field| {
        Choice::new(index, certificate, field, keys.contains(&index.certificate(certificate).key))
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

    let row = |role, choice: Option<Choice>| Row {
        holding: match choice {
            Some(choice) => Holding::of_certificate(index, holder, role, choice),
            None => Holding::of_keys(index, holder, role),
        },
        holder: Some(id),
        certificate: choice.map(|choice| choice.certificate),
    };
    let mut first = row(role, main);
    exposures.describe(holder, &mut first.holding);
    first.holding.certificates = held.iter().map(|choice| choice.listed(index)).collect();

    let mut seen = HashSet::new();
    let sooner = held.iter().filter(|other| main.is_some_and(|main| other.not_after < main.not_after));
    let extra = sooner.filter(|other| seen.insert(other.certificate)).map(|other| {
        let mut row = row(if other.is_ca { EntryRole::TrustAnchor } else { EntryRole::Leaf }, Some(*other));
        row.holding.is_extra = true;
        row
    });
    extra.chain([first]).collect()
}

/// One whose key is there too, a CA's before a leaf's. Otherwise a leaf, or the CA that lasts longest.
fn main_certificate<'h>(held: &[Choice<'h>]) -> Option<Choice<'h>> {
    let with_key =
        held.iter().filter(|choice| choice.has_key).min_by_key(|choice| (!choice.is_ca, choice.not_after));
    let leaf = || held.iter().find(|choice| !choice.is_ca);
    let longest = || held.iter().rev().max_by_key(|choice| choice.not_after);
    with_key.or_else(leaf).or_else(longest).copied()
}

/// Points each row at its signer's, and at the row of the original.
fn link(index: &Index, rows: &mut [Row]) {
    // Of the rows for one key, the one that stands for it: the original, else one with the key, else the first.
    let mut by_key = HashMap::<KeyId, (u8, usize, CertificateId)>::new();
    for (at, row) in rows.iter().enumerate() {
        let Some(id) = row.certificate else { continue };
        let key = index.certificate(id).key;
        let rank = if row.holder == index.key(key).original { 0 } else { 2 - u8::from(row.holding.has_key) };
        if by_key.get(&key).is_none_or(|(best, ..)| rank < *best) {
            by_key.insert(key, (rank, at, id));
        }
    }
    for (at, Row { holding, certificate, .. }) in rows.iter_mut().enumerate() {
        let Some(id) = *certificate else { continue };
        let own_key = index.certificate(id).key;
        let original = by_key.get(&own_key).filter(|(_, row, same)| *row != at && *same == id);
        holding.same_as = original.map(|(_, row, _)| *row);
        let signer = match index.signer(id) {
            Signer::Verified(key) => key,
            // A root's published certificate.
            Signer::Itself if holding.is_ca && !holding.has_key && holding.same_as.is_some() => own_key,
            Signer::Itself | Signer::Unverified | Signer::Absent => continue,
        };
        // Without the key, the signer's row is only some copy of its certificate.
        if let Some(secret) = secret_of(index, signer) {
            holding.signer = secret;
            holding.signed_by = by_key.get(&signer).map(|(_, row, _)| *row);
        }
    }
}
