//! The rule `webhook-deadlock`.

use std::collections::HashMap;

use pki_contract::internals::resource::{LabelSelector, Pairs};

use crate::check::prelude::*;
use crate::index::{Secret, metadata};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("webhook-deadlock", DOCS);

const DOCS: Docs = Docs {
    meaning: "A webhook fails closed on writes of the Secret that it needs in order to serve.",
    why: "Once that certificate has expired or is lost, the API server refuses the write that would mend it.",
    fix: "Leave the webhook's own namespace out with `namespaceSelector`.",
    example: Example::new(
        "",
        "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: gate
  annotations: {cert-manager.io/inject-ca-from: gate/gate}
webhooks:
  - name: secrets.example.org
    clientConfig: {service: {namespace: gate, name: gate}}
    rules: [{apiGroups: [\"\"], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: gate, namespace: gate}
spec: {secretName: gate, dnsNames: [gate.gate.svc], issuerRef: {name: local}}",
    ),
};

/// The API server puts it on every Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    let namespaces = index.manifests.objects.iter().filter(|object| object.kind == Some(Kind::Namespace));
    let namespaces: HashMap<_, _> = namespaces.map(|object| (&*object.place.name, &**object)).collect();
    for (webhooks, candidates) in index.served_webhooks() {
        for webhook in webhooks {
            let (Some(admission), Some(secret)) = (&webhook.admission, candidates.named.first()) else {
                continue;
            };
            let is_sent = |secret: &&Secret| {
                selects_namespace(
                    &admission.namespaces,
                    &secret.namespace,
                    namespaces.get(&*secret.namespace).copied(),
                ) && (admission.objects.is_empty()
                    || secret
                        .object
                        .is_some_and(|object| admission.objects.selects(&metadata(object).labels)))
            };
            if !candidates.named.iter().all(is_sent) {
                continue;
            }
            let Secret { namespace, name, .. } = secret;
            let message = format_args!(
                "fails closed on writes of Secret {namespace}/{name}, which it needs in order to serve, so a broken \
                 certificate cannot be replaced; leave {namespace} out with namespaceSelector"
            );
            let about = About::object(format_args!("Secret/{namespace}/{name}"));
            out.add(webhook.object, RULE.finding(admission.field.clone(), message).about(about))
                .related(secret.object);
        }
    }
}

/// Without the Namespace only its name is known, and any other label may leave it out.
fn selects_namespace(selector: &LabelSelector, name: &str, object: Option<&Object>) -> bool {
    let mut labels: Pairs = object.map(|object| metadata(object).labels).unwrap_or_default();
    labels.set(NAME_LABEL, name);
    let is_known = |each: &pki_contract::internals::resource::Requirement| {
        (object.is_some() || &*each.key == NAME_LABEL)
            && !each.values.iter().any(|value| value.contains(['$', '<']))
    };
    selector.match_expressions.iter().all(is_known) && selector.selects(&labels)
}
