//! Each verdict of `check` on names and trust, against a real handshake between Go's TLS client and server.

use std::process::Command;

use pki_contract_e2e::cli_path;
use pki_contract_e2e::objects::{Edit, deployment, object, tls};
use pki_contract_e2e::pki::{CLIENT, Identity, SERVER, Spec, b64};
use pki_contract_e2e::process::run;
use serde_json::{Value, json};

const CASES: u64 = 400;

/// A webhook and an Ingress in a namespace of their own, which both serve one certificate.
struct Setting {
    namespace: String,
    leaf: Identity,
    chain: String,
    ca_bundle: String,
}

impl Setting {
    /// Each part is sound more often than not, so that most settings have one fault or none.
    fn seeded(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pick = |choices: usize| if random.usize(..3) == 0 { random.usize(..choices) } else { 0 };
        let namespace = format!("team-{seed}");
        let [root, twin] = [1, 2].map(|seed| Spec { seed, ..Spec::ca("root") }.self_signed());
        let usages: [&[u8]; 3] = [&[], &[SERVER], &[CLIENT]];
        let middle = Spec { usages: usages[pick(3)], ..Spec::ca("issuing").days(-9, [99, -1][pick(2)]) }
            .signed_by(&root);
        let name = [
            "gate.NS.svc",
            "GATE.NS.svc",
            "*.NS.svc",
            "*.svc",
            "*.gate.NS.svc",
            "g*.NS.svc",
            "gate.*.svc",
            "gate.NS",
            "gate.NS.svc.",
            "gate.NS.svc.cluster.local",
        ][pick(10)]
        .replace("NS", &namespace);
        let host = format!("gate.{namespace}.svc");
        // With no DNS name, only the common name has the host.
        let alt_names = [&*name, "other.example.org"];
        let spec = Spec {
            alt_names: &alt_names[[0, 0, 2][pick(3)]..],
            usages: usages[pick(3)],
            ..Spec::leaf(&host)
        };
        let leaf = match pick(3) {
            0 => spec.signed_by(&middle),
            1 => spec.signed_by(&root),
            _ => spec.self_signed(),
        };
        let sent = [&*middle.crt, "", &format!("{}{}", root.crt, middle.crt)][pick(3)].to_owned();
        let expired = Spec { seed: 1, ..Spec::ca("root").days(-9, -1) }.self_signed();
        let bundles: [&[&Identity]; 7] = [
            &[&root],
            &[&twin],
            &[&twin, &root],
            &[&middle],
            &[&leaf],
            &[&expired, &twin],
            &[&expired, &root],
        ];
        let ca_bundle = bundles[pick(7)].iter().map(|each| &*each.crt).collect();
        Self { namespace, chain: format!("{}{sent}", leaf.crt), leaf, ca_bundle }
    }

    fn host(&self) -> String {
        format!("gate.{}.svc", self.namespace)
    }

    fn objects(&self) -> Vec<Value> {
        let client = json!({"service": {"namespace": self.namespace, "name": "gate"}, "caBundle": b64(&self.ca_bundle)});
        let webhook =
            object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", &self.namespace);
        let served = [
            tls("tls", &self.leaf).field("tls.crt", &self.chain),
            object("v1", "Service", "gate").with("/spec/selector/app", "gate"),
            deployment("gate", "volumes: [{name: v, secret: {secretName: tls}}]"),
            object("networking.k8s.io/v1", "Ingress", "gate")
                .with("/spec/tls", json!([{"hosts": [self.host()], "secretName": "tls"}])),
        ];
        let served = served.into_iter().map(|object| object.within(&self.namespace));
        served.chain([webhook.with("/webhooks", json!([{"clientConfig": client}])).within("")]).collect()
    }

    fn question(&self) -> String {
        let [crt, key, ca] = [&self.chain, &self.leaf.key, &self.ca_bundle].map(b64);
        json!({"kind": "handshake", "crt": crt, "key": key, "ca": ca, "host": self.host()}).to_string()
    }
}

#[test]
#[ignore = "needs go: make test-tools"]
fn check_finds_an_outage_where_a_handshake_fails() {
    let settings: Vec<_> = (0..CASES).map(Setting::seeded).collect();
    let objects: Vec<_> = settings.iter().flat_map(Setting::objects).collect();
    let answer = run(Command::new(cli_path()).args(["check", "-o", "json", "-"]), json!(objects).to_string());
    let answer: Value = serde_json::from_str(&answer.out).unwrap();
    let replies = crate::go("run .", &settings.iter().map(Setting::question).collect::<String>());
    let replies: Vec<Value> = replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(replies.len(), settings.len());

    let mut outcomes = [0; 3];
    for (Setting { namespace, .. }, reply) in settings.iter().zip(&replies) {
        let findings = answer["findings"].as_array().unwrap().iter();
        let own: Vec<_> =
            findings.filter(|each| each["namespace"] == *namespace || each["name"] == *namespace).collect();
        let has = |rule: &str| own.iter().any(|each| each["rule"] == rule);
        let why = reply["why"].as_str().unwrap_or_default();
        // Go looks at the name before it looks for a path.
        let is_misnamed = ["is valid for", "not valid for any names", "legacy Common Name"]
            .iter()
            .any(|words| why.contains(words));
        assert_eq!(has("wrong-name"), is_misnamed, "{namespace}: {reply} {own:#?}");
        if reply["answer"] == true {
            assert!(!has("untrusted-certificate"), "{namespace}: {own:#?}");
        } else if !is_misnamed {
            assert!(has("untrusted-certificate") || has("expired"), "{namespace}: {reply} {own:#?}");
        }
        outcomes[usize::from(reply["answer"] == false) + usize::from(is_misnamed)] += 1;
    }
    println!("accepted, untrusted, misnamed: {outcomes:?}");
    assert!(outcomes.iter().all(|count| *count >= CASES / 10), "the cases are too one-sided");
}
