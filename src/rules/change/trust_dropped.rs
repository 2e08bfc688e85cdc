//! The rule `trust-dropped`.

use std::collections::HashSet;

use super::comparison::{Change, counts_as_ca, key_bytes};
use super::consent::{Consent, Retire};
use crate::material::Certificate;
use crate::material::scan::FoundCertificate;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[
        Check::secret(check_secret).only_for(Writes::Updates),
        Check::config_map(check_config_map).only_for(Writes::Updates),
    ],
    ..Rule::new("trust-dropped", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A bundle keeps none of its unexpired CAs.",
    why: "Whoever reads it will refuse every certificate that is in use. A bundle is one field of a \
        ConfigMap, or a Secret that holds no leaf's key. CAs are compared by public key.",
    fix: "Add the new CA beside the old, reissue, and remove the old one in a second write. To drop it at \
        once, [consent](changes.md#consent).",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: ConfigMap
metadata: {name: roots, namespace: shop}
data: {ca.crt: <other CA certificate>}",
    )
    .replacing(
        "\
apiVersion: v1
kind: ConfigMap
metadata: {name: roots, namespace: shop}
data: {ca.crt: <CA certificate>}",
    ),
};

/// A warning has room for this many pins.
const MOST_PINS: usize = 2;
/// Each removed field is held against every certificate, so they are counted.
const MOST_FIELDS: usize = 32;

fn check_secret(case: &Case, new: &Data, out: &mut Findings) {
    let Some(change) = Change::of(case) else { return };
    let stored = change.old.contents();
    let has_leafs_key =
        !stored.keys.is_empty() && stored.certificates.iter().any(|found| !found.certificate.is_ca());
    // What becomes of a CA whose key goes is for `ca-lost` to say.
    let is_cas_own = || change.stored.role() == Some(EntryRole::Ca) || change.old.pairs().next().is_some();
    if has_leafs_key || is_cas_own() && !change.dropped_keys().is_empty() {
        return;
    }
    let fields = stored.certificates.chunk_by(|a, b| a.value == b.value);
    let trusted: Vec<_> = fields.flat_map(|field| authorities(field, change.now())).collect();
    if keeps_none(&trusted, &new.contents().certificates, change.now()) {
        report(&change, &trusted, out);
    }
}

fn check_config_map(case: &Case, new: &Data, out: &mut Findings) {
    let Some(change) = Change::of(case) else { return };
    let fields = change.old.contents().certificates.chunk_by(|a, b| a.value == b.value);
    let emptied = fields.filter_map(|field| {
        let (name, trusted) =
            (&change.old.fields.get(field.first()?.value)?.name, authorities(field, change.now()));
        keeps_none(&trusted, new.certificates_in(name), change.now()).then_some((name, trusted))
    });
    for (name, trusted) in emptied.take(MOST_FIELDS) {
        if new.field(name).is_some() || !has_staged_successor(&change, new, &trusted) {
            report(&change, &trusted, out);
        }
    }
}

/// Beside a leaf an intermediate is only part of its chain, and may change with each renewal.
fn authorities(field: &[FoundCertificate], now: i64) -> Vec<&FoundCertificate> {
    let is_chain =
        field.iter().any(|found| !found.certificate.is_ca() && !found.certificate.is_self_issued());
    let is_trusted = |found: &Certificate| counts_as_ca(found, now) && (!is_chain || found.is_self_issued());
    field.iter().filter(|found| is_trusted(&found.certificate)).collect()
}

fn unexpired_keys(found: &[FoundCertificate], now: i64) -> HashSet<&[u8]> {
    found.iter().map(|found| &found.certificate).filter(|each| each.not_after >= now).map(key_bytes).collect()
}

fn keeps_none(trusted: &[&FoundCertificate], new: &[FoundCertificate], now: i64) -> bool {
    let kept = unexpired_keys(new, now);
    !trusted.is_empty() && !trusted.iter().any(|found| kept.contains(key_bytes(&found.certificate)))
}

/// Some bundles are a folder with one file for each root. There the last step of a rotation removes a field,
/// and a root of the same name or a later date has been in another since an earlier write.
fn has_staged_successor(change: &Change, new: &Data, trusted: &[&FoundCertificate]) -> bool {
    let Some(FoundCertificate { certificate: removed, value, .. }) = trusted.first() else { return false };
    let kept = unexpired_keys(&new.contents().certificates, change.now());
    let others = change.old.contents().certificates.iter().filter(|found| found.value != *value);
    others.map(|found| &found.certificate).any(|next| {
        next.is_ca()
            && (next.subject() == removed.subject() || next.not_before > removed.not_before)
            && kept.contains(key_bytes(next))
    })
}

fn report(change: &Change, trusted: &[&FoundCertificate], out: &mut Findings) {
    let (consent, mut seen) = (Consent::of(change.case), HashSet::new());
    let distinct: Vec<_> =
        trusted.iter().filter(|found| seen.insert(key_bytes(&found.certificate))).collect();
    let Some(first) = distinct.iter().find(|found| !consent.covers(found.certificate.pin())) else { return };
    let Some(field) = change.old.fields.get(first.value) else { return };
    let what = match distinct.len() {
        1 => format!("its only CA, \"{}\"", Quoted(&first.certificate.subject_name())),
        count => format!("all {count} of its CAs"),
    };
    let mut message = format!(
        "drops {what}, so its readers will refuse their peers; add the new CA first, remove the old later"
    );
    if distinct.len() <= MOST_PINS {
        let pins: Vec<_> = distinct.iter().map(|found| found.certificate.pin()).collect();
        message += &format!(", or {}", Retire(&pins));
    }
    change.report(out, RULE.finding(field, message).about(About::pin(first.certificate.pin())));
}
