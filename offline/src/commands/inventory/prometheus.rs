//! The inventory in Prometheus's text format.

use std::collections::BTreeMap;

use super::Inventory;
use crate::{Place, printable};

impl Inventory {
    /// With `until`, only the certificates that have expired by that Unix time.
    pub fn prometheus(&self, until: Option<i64>) -> String {
        // A series may appear only once. Of two certificates for one key in one field, the later counts.
        let (mut lives, mut reach) = (BTreeMap::new(), BTreeMap::new());
        for holding in &self.holdings {
            for certificate in &holding.certificates {
                let more = [
                    ("field", &*certificate.field),
                    ("subject", &certificate.subject),
                    ("public_key", &certificate.public_key),
                    ("role", holding.role),
                    ("has_key", if certificate.has_key { "true" } else { "false" }),
                    ("renewed_by", &holding.renewed_by),
                ];
                let life = (certificate.not_after, certificate.not_before);
                let longest = lives.entry(labels(&holding.place, &more)).or_insert(life);
                *longest = life.max(*longest);
            }
            reach.extend(holding.reachable_by.map(|count| (labels(&holding.place, &[]), count)));
        }
        lives.retain(|_, (end, _)| until.is_none_or(|until| *end <= until));
        let ends = lives.iter().map(|(labels, (end, _))| (labels, end));
        let starts = lives.iter().map(|(labels, (_, start))| (labels, start));
        [
            gauge("certificate_expiry_timestamp_seconds", "When the certificate expires.", ends),
            gauge("certificate_start_timestamp_seconds", "When the certificate became valid.", starts),
            gauge(
                "key_reachable_subjects",
                "Subjects that can get this guarded key and should not.",
                reach.iter(),
            ),
        ]
        .concat()
    }
}

fn gauge<'a>(
    name: &str,
    help: &str,
    series: impl Iterator<Item = (&'a String, impl std::fmt::Display)>,
) -> String {
    let mut text = format!("# HELP pki_contract_{name} {help}\n# TYPE pki_contract_{name} gauge\n");
    for (labels, value) in series {
        text += &format!("pki_contract_{name}{{{labels}}} {value}\n");
    }
    text
}

fn labels(place: &Place, more: &[(&str, &str)]) -> String {
    let own = [("namespace", &*place.namespace), ("name", &place.name), ("kind", &place.kind)];
    let pairs = own.iter().chain(more).map(|(name, value)| {
        // `printable` leaves no line break, which is the only other character that needs an escape.
        format!("{name}=\"{}\"", printable(value).replace('\\', "\\\\").replace('"', "\\\""))
    });
    pairs.collect::<Vec<_>>().join(",")
}
