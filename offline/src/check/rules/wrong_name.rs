//! The rule `wrong-name`.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::untrusted_certificate::{Trust, trust, trusted_by};
use crate::check::prelude::*;
use crate::index::consumers::{Host, Server, Webhook};
use crate::index::{Secret, covers};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("wrong-name", DOCS);

const DOCS: Docs = Docs {
    meaning: "A certificate does not cover the name that an Ingress, a listener or a webhook serves it under.",
    why: "Clients refuse it. A wildcard stands for exactly one label, and the API server calls a webhook as \
        `SERVICE.NAMESPACE.svc`. Where cert-manager writes the Secret, the Certificate's names count.",
    fix: "Add the name to the certificate, or serve another Secret.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [\"*.example.org\"]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, namespace: shop}
spec:
  tls: [{hosts: [api.shop.example.org], secretName: web}]",
    ),
};

/// How many of a certificate's names a message shows.
const MOST_SHOWN: usize = 3;

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    for server in &scene.index.consumers.servers {
        check_server(scene.index, server, out);
    }
    check_webhooks(scene, out);
}

fn check_server<'a>(index: &Index<'a>, server: &Server<'a>, out: &mut Findings<'a>) {
    let secrets = server.secrets.iter().map(|named| index.secret(&named.namespace, &named.name));
    let Some(secrets) = secrets.collect::<Option<Vec<_>>>() else { return };
    let names = secrets.iter().map(|secret| index.served_names(secret)).collect::<Option<Vec<_>>>();
    let Some(names) = names.filter(|names| !names.is_empty() && !server.has_other_certificates) else {
        return;
    };
    out.count_as_checked(server.object);
    let exact: HashSet<&str> = names.iter().flatten().map(String::as_str).collect();
    let is_covered =
        |host: &Host| exact.contains(host.name.as_str()) || exact.iter().any(|name| covers(name, &host.name));
    let mut uncovered: Vec<_> = server.hosts.iter().filter(|host| !is_covered(host)).collect();
    // A rule's host may be meant for plain HTTP, but not every rule's: then the Secret would serve nothing.
    if uncovered.is_empty() && !server.routes_others && !server.routed.iter().any(is_covered) {
        uncovered.extend(server.routed.first());
    }
    for host in uncovered {
        // The Secret in the host's own block or listener.
        let block = host.field.steps().get(..3).unwrap_or_default();
        let own = server.secrets.iter().position(|named| named.field.steps().starts_with(block)).unwrap_or(0);
        let (Some(secret), Some(names)) = (secrets.get(own), names.get(own)) else { continue };
        let (host, field) = (Quoted(&host.name), host.field.clone());
        let message = format_args!(
            "\"{host}\" is not covered by the certificate in Secret {}/{}, {}; add the name to it, or serve another Secret",
            secret.namespace,
            secret.name,
            listed(names)
        );
        let writers = index.issuances_of(secret).into_iter().map(|issuance| issuance.object);
        out.add(server.object, RULE.finding(field, message).about(About::name(&host)))
            .related(secret.object)
            .related(writers.filter(|writer| !std::ptr::eq(*writer, server.object)));
    }
}

/// The finding lies on the certificate, since a webhook and its Service cannot be told to ask for another name.
fn check_webhooks<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (index, mut reported) = (scene.index, HashSet::new());
    for (webhooks, candidates) in index.served_webhooks() {
        let Some(service) = webhooks.first().and_then(|first| first.service.as_ref()) else { continue };
        if !candidates.named.is_empty() {
            continue;
        }
        let distinct: HashMap<_, _> = webhooks.iter().map(|each| (&each.ca_bundle, *each)).collect();
        let is_meant = |secret: &&&Secret| {
            distinct.values().any(|webhook| {
                is_injected(index, webhook, secret)
                    || !candidates.is_open && is_trusted(scene, webhook, secret)
            })
        };
        let Some(secret) = candidates.misnamed.iter().find(is_meant) else { continue };
        if !reported.insert(service) {
            continue;
        }
        let (host, names) = (service.host(), index.served_names(secret).unwrap_or_default());
        let message = format!(
            "the API server calls {service} as \"{host}\", and gets this certificate, {}; add that name",
            listed(&names)
        );
        let finding = |field| RULE.finding(field, &message).about(About::name(&host));
        let entry = match (index.issuances_of(secret).first(), index.chains_in(secret).first()) {
            (Some(issuance), _) => out
                .add_for_issuance(issuance, finding(FieldPath::new("spec.dnsNames")))
                .related(secret.object),
            (None, Some(chain)) => out.add(chain.holder.object, finding(chain.field.clone())),
            (None, None) => continue,
        };
        let mut callers: Vec<_> = webhooks.iter().map(|webhook| webhook.object).collect();
        callers.dedup_by_key(|object| &object.place);
        entry.related(callers);
    }
}

/// The injector copies the Secret's own CA.
fn is_injected(index: &Index, webhook: &Webhook, secret: &Secret) -> bool {
    let injected = webhook.injection.as_ref().and_then(|injection| index.injected_secret(injection));
    injected
        .is_some_and(|injected| (&injected.namespace, &injected.name) == (&secret.namespace, &secret.name))
}

/// A Pod may mount a certificate for another purpose, and make the webhook's in memory. So the `caBundle`
/// has to show that this one is meant, or will once its CA has been injected.
fn is_trusted(scene: &Scene, webhook: &Webhook, secret: &Secret) -> bool {
    let index = scene.index;
    let mut signers =
        index.issuances_of(secret).into_iter().filter_map(|issuance| index.signing_secret(issuance));
    signers.any(|signer| is_injected(index, webhook, signer))
        || matches!(trust(scene, &index.chains_in(secret), &trusted_by(index, webhook)), Trust::Verified)
}

fn listed(names: &BTreeSet<String>) -> String {
    let shown: Vec<_> = names.iter().take(MOST_SHOWN).map(|name| format!("\"{}\"", Quoted(name))).collect();
    match names.len().saturating_sub(MOST_SHOWN) {
        _ if shown.is_empty() => "which has no DNS name".into(),
        0 => format!("which is for {}", shown.join(", ")),
        more => format!("which is for {} and {more} more", shown.join(", ")),
    }
}
