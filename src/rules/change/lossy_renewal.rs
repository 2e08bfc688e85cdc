//! The rule `lossy-renewal`.

use std::collections::HashSet;

use super::ca_lost;
use super::comparison::{CLIENT_AUTH, Change, SERVER_AUTH};
use super::consent::{Consent, Retire};
use crate::contract::schema::Date;
use crate::material::Certificate;
use crate::resource::{OwnCertificate, Reading};
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::Updates)], ..Rule::new("lossy-renewal", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A leaf is replaced by one that cannot do its job, or ca.crt goes missing.",
    why: "The new leaf covers none of the old one's DNS names, has lost `server auth` or `client auth`, or both \
        starts and ends earlier. Most often it is another site's file, or a sync has brought back an old copy.",
    fix: "Write the right file. If the change is meant, [consent](changes.md#consent) with the old leaf's pin.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    )
    .replacing(
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>, ca.crt: <CA certificate>}",
    ),
};

const CA_FIELD: &str = "ca.crt";

fn check(case: &Case, new: &Data, out: &mut Findings) {
    let Some(change) = Change::of(case) else { return };
    let (after, before) = (new.own_certificates(false), change.old.own_certificates(false));
    // Emptying a Secret is how one asks for a new certificate, and cert-manager's stand-in is soon replaced.
    if after.is_empty() || before.iter().chain(&after).any(OwnCertificate::is_temporary) {
        return;
    }
    let mut losses = Vec::new();
    let [old_leaves, new_leaves] =
        [&before, &after].map(|own| own.iter().filter(|own| !own.certificate.is_ca()).collect::<Vec<_>>());
    for old in &old_leaves {
        let next = match (&old_leaves[..], &new_leaves[..]) {
            ([_], [only]) => Some(only),
            _ => new_leaves.iter().find(|next| next.field.name == old.field.name),
        };
        losses.extend(next.and_then(|next| {
            Some((next.field.into(), old.certificate, loss(old.certificate, next.certificate, change.now())?))
        }));
    }
    if new.field(CA_FIELD).is_none_or(|field| field.value.is_empty())
        && !change.old.loaded(change.old.field(CA_FIELD), Reading::Pool).is_empty()
        && let Some(own) = before.first()
    {
        let problem = "is gone, so whoever mounts it can verify no peer; write it too";
        losses.push((change.old.path(CA_FIELD), own.certificate, problem.into()));
    }
    if losses.is_empty() || !ca_lost::losses(&change).is_empty() {
        return;
    }
    let consent = Consent::of(case);
    for (field, old, problem) in losses.into_iter().filter(|(_, old, _)| !consent.covers(old.pin())) {
        let message = format!("{problem}, or {}", Retire(&[old.pin()]));
        change.report(out, RULE.finding(field, message).about(About::pin(old.pin())));
    }
}

/// What the old leaf could do and the new one cannot, and what to do about it.
fn loss(old: &Certificate, new: &Certificate, now: i64) -> Option<String> {
    if old.der() == new.der() {
        return None;
    }
    let names = old.dns_names();
    if let Some(name) = names.first().filter(|_| !covers_any(new, &names)) {
        let name = Quoted(name);
        return Some(format!(
            "covers none of the old names, such as {name}, so their clients will refuse it; check the file"
        ));
    }
    for (purpose, usage, peers) in
        [(SERVER_AUTH, "server auth", "clients"), (CLIENT_AUTH, "client auth", "servers")]
    {
        if old.allows(purpose) && !new.allows(purpose) {
            return Some(format!(
                "has lost the usage \"{usage}\", so {peers} will refuse it; issue it with that usage"
            ));
        }
    }
    // One that was dated into the future is rightly replaced by an earlier one.
    let is_older = new.not_before < old.not_before && new.not_after < old.not_after && old.not_before <= now;
    is_older.then(|| {
        format!(
            "is older than the stored one, and ends on {}; update the source that it came from",
            Date(new.not_after)
        )
    })
}

fn covers_any(certificate: &Certificate, names: &[&str]) -> bool {
    let own: Vec<_> = certificate.dns_names().iter().map(|name| name.to_ascii_lowercase()).collect();
    let own: HashSet<_> = own.iter().map(String::as_bytes).collect();
    names.iter().map(|name| name.to_ascii_lowercase()).any(|name| {
        own.contains(name.as_bytes())
            || name.split_once('.').is_some_and(|(_, domain)| own.contains(format!("*.{domain}").as_bytes()))
    })
}
