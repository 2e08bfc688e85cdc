//! The rule `missing-reference`.

mod anchors;
mod fields;
mod grants;
mod search;

use std::collections::HashSet;

use pki_contract::internals::resource::is_subdomain;
use serde_json::Value;

use crate::check::prelude::*;
use crate::index::{Secret, covers};
use search::{Missing, Search};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("missing-reference", DOCS);

const DOCS: Docs = Docs {
    meaning: "A Secret, an issuer, a ReferenceGrant, a trust anchor or a field that something needs is not there.",
    why: "Nothing is issued, a Pod does not start, or clients get a default certificate. That an object is \
        absent counts only with `--cluster` or `--whole`. Otherwise the near miss must be in the input, such \
        as that name in another namespace.",
    fix: "Create it, or mend the reference. The message names the near miss.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [shop.example.org]
  issuerRef: {name: corp}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: corp}
spec: {selfSigned: {}}",
    ),
};

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let search = Search::new(scene.index);
    served_secrets(&search, out);
    issuers_secrets(&search, out);
    issuers(&search, out);
    injections(&search, out);
    grants::check(scene.index, out);
    fields::check(scene.index, out);
    anchors::check(scene.index, out);
}

fn served_secrets<'a>(search: &Search<'_, 'a>, out: &mut Findings<'a>) {
    let index = search.index;
    for server in &index.consumers.servers {
        // Many teams call their Secret `tls`. Another's is a near miss only if it could serve this host.
        let could_serve = |other: &Secret| {
            let names = index.served_names(other).unwrap_or_default();
            let mut hosts = server.hosts.iter().chain(&server.routed).peekable();
            hosts.peek().is_none() || hosts.any(|host| names.iter().any(|name| covers(name, &host.name)))
        };
        for named in &server.secrets {
            if let Some(missing) = search.secret(server.object, &named.namespace, &named.name, &could_serve) {
                out.add(server.object, missing.finding(named.field.clone())).related(missing.near);
            }
        }
    }
}

fn issuers_secrets<'a>(search: &Search<'_, 'a>, out: &mut Findings<'a>) {
    let issuers = &search.index.issuers;
    for issuer in issuers.all() {
        let (object, mut named) = (issuer.object, Vec::new());
        named.extend(
            issuers.secret_of(issuer).map(|(_, name)| ("spec.ca.secretName".into(), name.to_owned())),
        );
        let whole: Value = serde_json::from_str(&object.json).unwrap_or_default();
        credentials(whole.get("spec").unwrap_or(&Value::Null), &"spec".into(), &mut named);
        let own = &object.place.namespace;
        let namespace = if own.is_empty() { &issuers.cluster_namespace } else { own };
        for (field, name) in named {
            // Where only a guess says where cert-manager runs, a Secret elsewhere may be the right one.
            let is_guess = own.is_empty() && !search.index.has_secrets_in(namespace);
            let missing = search.secret(object, namespace, &name, &|_| true);
            if let Some(missing) = missing.filter(|missing| !is_guess || missing.near.is_none()) {
                out.add(object, missing.finding(field)).related(missing.near);
            }
        }
    }
}

/// The Secrets with an issuer's credentials. cert-manager makes an ACME account's key, and a DNS webhook
/// reads its own settings.
fn credentials(value: &Value, path: &FieldPath, found: &mut Vec<(FieldPath, String)>) {
    for (at, item) in value.as_array().into_iter().flatten().enumerate() {
        credentials(item, &path.clone().index(at), found);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        match member.get("name").and_then(Value::as_str) {
            _ if key == "privateKeySecretRef" || key == "webhook" => {}
            Some(name) if key == "secretRef" || key == "credentialsRef" || key.ends_with("SecretRef") => {
                found.extend(is_subdomain(name).then(|| (path.clone().key(key).then("name"), name.into())));
            }
            _ => credentials(member, &path.clone().key(key), found),
        }
    }
}

fn issuers<'a>(search: &Search<'_, 'a>, out: &mut Findings<'a>) {
    let mut reported = HashSet::new();
    for issuance in search.index.issuances.iter().filter(|issuance| issuance.secret.is_some()) {
        let Some(missing) = search.issuer(issuance) else { continue };
        let field = FieldPath::new("spec.issuerRef");
        let field = issuance.caused.as_ref().map_or(field.clone(), |caused| caused.source_of(&field));
        if reported.insert(&issuance.object.place) {
            out.add_for_issuance(issuance, missing.finding(field)).related(missing.near);
        }
    }
}

fn injections<'a>(search: &Search<'_, 'a>, out: &mut Findings<'a>) {
    let mut done = HashSet::new();
    for webhook in search.index.consumers.webhooks.iter().filter(|each| done.insert(&each.object.place)) {
        let Some(injection) = &webhook.injection else { continue };
        let Some((namespace, name)) = &injection.source else { continue };
        let missing: Option<Missing> = match injection.kind {
            Kind::Certificate => search.certificate(namespace, name),
            // Servers write such a Secret when they start, as cert-manager's own webhook does.
            _ => (search.secret(webhook.object, namespace, name, &|_| true))
                .filter(|missing| webhook.is_stored || missing.near.is_some()),
        };
        if let Some(missing) = missing {
            let field = FieldPath::annotation(injection.annotation);
            out.add(webhook.object, missing.finding(field)).related(missing.near);
        }
    }
}
