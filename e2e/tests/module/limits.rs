//! Whatever the input: under 1.5 billion instructions and 64 MiB.

use pki_contract_e2e::csr::{Csr, pin};
use pki_contract_e2e::workloads::{anchor, passwords, roots};
use pki_contract_e2e::{host, wasm};

use crate::prelude::*;

const MIB: usize = 1 << 20;
/// The most that fits into a request of 8 MiB.
const LARGEST: usize = 6 * MIB - 16_384;

fn bounded(name: &str, write: &Write) -> String {
    let cost = wasm::metered(&write.request, &write.settings, &write.cluster);
    println!("{name}: {} million instructions, {} MiB", cost.instructions / 1_000_000, cost.memory / MIB);
    assert!(cost.instructions < 1_500_000_000 && cost.memory <= 64 * MIB, "{name} is over the limit");
    host::outcome(&cost.response)
}

fn repeated(unit: &[u8], size: usize) -> Vec<u8> {
    unit.repeat(size / unit.len())
}

fn exposed(value: &[u8]) -> Write {
    create(secret("app", &[("v", &value)]).exposed())
}

/// Each makes one part of the detector work as hard as it can, and holds no key.
const AWKWARD: [&[u8]; 33] = [
    b"abcdefghijklmnopqrstuvwxyz012345\n# ",
    b"abcdefghijklmnopqrstuvwxyz012345\n// // ",
    b"x00,",
    b"\0",
    b"A",
    b"V",
    b"0",
    b"\n",
    b" ",
    b"-",
    b"a ",
    b"a\n",
    b"\\",
    b"\\n",
    b"%25",
    b"%",
    b"{",
    b"SA",
    b"SUA2",
    b"00:",
    b" 0 ",
    b"a\0",
    b"priv",
    b"private key ",
    b"kty:",
    b"-----BEGIN ",
    b"\x30\x82\x04\x00",
    b"\x30\x03\x02\x01",
    b"PK\x03\x00",
    b"the quick brown fox jumps over a dog. ",
    b"abcdefghijklmnopqrstuvwxyz012345,",
    b"abcdefghijklmnop abcdefghijklmnopq ",
    b"a\n-----",
];

#[test]
fn no_value_that_fits_a_secret_runs_out_of_budget() {
    for unit in AWKWARD {
        let name = unit.escape_ascii().to_string();
        assert_eq!(bounded(&name, &exposed(&repeated(unit, MIB))), "admit", "{name}");
    }
    for (name, wrap) in WRAPPINGS {
        assert_eq!(bounded(name, &exposed(&wrap(&random(1, MIB / 3)))), "admit", "{name}");
    }
    assert_eq!(bounded("7 MiB inflated", &exposed(&gzip(&passwords(7 * MIB)))), "admit");
    assert_eq!(
        bounded("a key at the end", &exposed(&[passwords(MIB), LEAF.key_der.clone()].concat())),
        "deny exposed-key"
    );
}

#[test]
fn the_largest_values_are_bounded_and_never_pass_unread() {
    let stamped = "stamps: [{match: {names: ['*']}, labels: {a: b}}]";
    // Each takes a billion instructions. The test above has every shape, at a sixth of the size.
    let step = if std::env::var_os("EVERY_SHAPE").is_some() { 1 } else { 5 };
    for unit in AWKWARD.into_iter().step_by(step) {
        let value = [repeated(unit, LARGEST), b"\n,".into(), LEAF.key.clone().into()].concat();
        let object = tls("nats-a-tls", &LEAF).field("tls.key", value).exposed();
        let outcome = bounded(&unit.escape_ascii().to_string(), &create(object).under(stamped));
        assert!(
            outcome.starts_with("deny exposed-key") || outcome.starts_with("deny uninspectable"),
            "{outcome}"
        );
    }
}

#[test]
fn compression_is_bounded() {
    let header = b"\x1f\x8b\x08\0\0\0\0\0\0\0";
    let nested = (0..6).fold(random(1, 1_200_000), |value, _| b64(value).into_bytes());
    let packed = gzip(b64(b64(repeated(b"\\\\ab\0", 4 * MIB))).as_bytes());
    for (name, value) in [
        ("a bomb", gzip(&vec![0; 9 * MIB])),
        ("many small bombs", gzip(&vec![0; MIB]).repeat(500)),
        ("empty blocks", [&header[..], &repeated(b"\x02\x08\x20\x80\x00", LARGEST)].concat()),
        ("empty members", repeated(&gzip(b""), LARGEST)),
        ("headers with names", repeated(b"\x1f\x8b\x08\x18", LARGEST)),
        ("layers beside padding", [gzip(&nested), repeated(b"\\n", 2 * MIB)].concat()),
        ("escapes under layers", [packed, repeated(b"\\n", LARGEST - MIB)].concat()),
    ] {
        assert_eq!(bounded(name, &exposed(&value)), "deny uninspectable", "{name}");
    }
}

#[test]
fn many_fields_and_certificates_are_bounded() {
    let fields = |count: usize, name: &dyn Fn(usize) -> String, value: &str| -> Value {
        (0..count).map(|n| (name(n), b64(value).into())).collect::<serde_json::Map<_, _>>().into()
    };
    let with = |data| create(secret("nats-a-tls", &[]).with("/data", data).exposed());
    assert_eq!(
        bounded("passwords", &with(fields(100_000, &|n| format!("{n:x}"), "password-password"))),
        "warn unchecked"
    );
    assert_eq!(
        bounded("most fields", &with(fields(249_000, &|n| format!("{n:x}.crt"), "x"))),
        "deny invalid-pem"
    );
    assert_eq!(
        bounded("too many fields", &with(fields(251_000, &|n| format!("{n:x}"), ""))),
        "deny malformed"
    );
    assert_eq!(bounded("keys", &with(fields(8000, &|n| format!("{n}.key"), &LEAF.key))), "deny exposed-key");
    assert_eq!(bounded("roots", &create(anchor(&roots(3000)))), "admit");
    assert_eq!(bounded("over 8 MiB", &exposed(&vec![0; 7 * MIB])), "deny malformed");
    for key in [Kind::P384, Kind::P521, Kind::Ed25519, Kind::Rsa(2048)] {
        let own = Spec { key, ..Spec::leaf("db") }.signed_by(&CA);
        let both = fields(
            2000,
            &|n| format!("{}.{}", n / 2, ["crt", "key"][n % 2]),
            &format!("{}{}", own.crt, own.key)[..],
        );
        let both = if key == Kind::Rsa(2048) {
            both.as_object().unwrap().clone().into_iter().take(1800).collect()
        } else {
            both
        };
        assert_eq!(bounded("pairs", &create(secret("nats-a-tls", &[]).with("/data", both))), "admit");
    }
    let twins = (0..20)
        .map(|seed| Spec { seed, key: Kind::P384, ..Spec::ca("interior-ca") }.self_signed().crt)
        .collect::<String>();
    let worst = tls("nats-a-tls", &LEAF)
        .field("ca.crt", twins)
        .field("z", repeated(b"a ", 2 * MIB + MIB / 2))
        .exposed();
    let outcome = bounded("all budgets at once", &update(worst.clone().field("y", "y"), worst));
    assert!(outcome.starts_with("deny exposed-key") && outcome.ends_with("warn broken-chain"), "{outcome}");
}

#[test]
fn an_old_object_is_bounded_and_no_reason_to_deny() {
    let denying =
        "{presets: [], rules: {ca-lost: deny, trust-dropped: deny, lossy-renewal: deny, unchecked: deny}}";
    let cas = |seeds: std::ops::Range<u64>| -> String {
        let made = seeds.map(|seed| Spec { seed, key: Kind::Ed25519, ..Spec::ca("issuing") }.signed_by(&CA));
        made.map(|ca| ca.crt + &ca.key).collect::<String>() + &CA.crt
    };
    let holding = |value: &dyn AsRef<[u8]>| secret("a", &[("v", value)]);
    for (name, old, new, expected) in [
        ("over 8 MiB", tls("a", &CA).field("z", vec![0; 7 * MIB]), tls("a", &LEAF), "admit"),
        ("a bomb", tls("a", &CA).field("z", gzip(&vec![0; 9 * MIB])), tls("a", &OTHER_CA), "warn ca-lost"),
        ("slow to search", holding(&repeated(b"a ", 5 * MIB)), tls("a", &LEAF), "admit"),
        ("many roots", holding(&roots(3000)), holding(&(roots(3000) + &CA.crt)), "admit"),
        ("many CAs", holding(&cas(0..50)), holding(&cas(50..100)), "admit"),
    ] {
        assert_eq!(bounded(name, &update(old, new).under(denying)), expected, "{name}");
    }
    let fields =
        |count| (0..count).map(|n| (format!("{n:x}"), Value::from(""))).collect::<serde_json::Map<_, _>>();
    let crowded = update(
        secret("a", &[]).with("/data", fields(249_000)),
        secret("a", &[]).with("/data", fields(249_000)),
    );
    assert_eq!(bounded("two crowded objects", &crowded), "admit");
}

#[test]
fn a_renewal_costs_little_more_than_a_new_leaf() {
    let leaf = |seed| tls("a", &Spec { seed, ..Spec::leaf("db") }.signed_by(&CA)).field("ca.crt", &CA.crt);
    let pinned = format!("custody: [{{name: a, namespaces: [b], names: [c], publicKeys: ['{}']}}]", pin(&CA));
    let [new, renewal, relabelled] =
        [create(leaf(1)), update(leaf(0), leaf(1)), update(leaf(1), leaf(1).label("a", "b"))]
            .map(|write| write.under(&pinned).under("phase: validate"))
            .map(|write| wasm::metered(&write.request, &write.settings, &write.cluster).instructions);
    assert!(renewal < new + new / 10 && relabelled < new / 10, "{new}, {renewal}, {relabelled}");
}

#[test]
fn long_lists_in_a_spec_are_bounded() {
    let names = vec!["a.b.c.tenant-other.svc"; 50_000];
    let asking = certificate("a", "ClusterIssuer/letsencrypt-a", "{}").with("/spec/dnsNames", names);
    let limited = create(asking).under("certificates: [{allow: {dnsNames: ['**.a.org', '*.*.b.org']}}]");
    assert_eq!(bounded("names", &limited), "deny wrong-tier certificate-limit");
    let copier = object("secrets.educates.dev/v1beta1", "SecretCopier", "c")
        .with("/spec/rules", vec![json!({}); 27_000]);
    assert_eq!(bounded("rules", &create(copier).under("presets: [educates]")), "deny copied-everywhere");
    let granting = |count| {
        let rule = json!({"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": vec![format!("kubernetes-{}", "-".repeat(240)); count]});
        create(
            object("rbac.authorization.k8s.io/v1", "Role", "a-dashboard-resources")
                .with("/rules", json!([rule])),
        )
    };
    assert_eq!(bounded("grants", &granting(2900)), "admit");
    assert_eq!(bounded("too many grants", &granting(3100)), "deny malformed");
}

#[test]
fn templates_and_patterns_are_bounded() {
    let spec = json!({"application": {"kind": "k".repeat(250)}, "secrets": {"include": [{"resourceNames": vec!["{{.kind}}"; 32_000]}]}});
    let definition =
        object("cozystack.io/v1alpha1", "ApplicationDefinition", "a").within("").with("/spec", spec);
    assert_eq!(bounded("templates", &create(definition.clone())), "deny malformed");
    let selected = secret("a", &[]).exposed().label("apps.cozystack.io/application.kind", &"k".repeat(250));
    let selected = create(selected.label("apps.cozystack.io/application.name", "a")).beside(&[&definition]);
    assert_eq!(bounded("looked-up templates", &selected), "warn stale-exposure");

    let costly = vec!["(.?){40}(x?){40}"; 10_000].join(",");
    let pushed = tls("web", &LEAF).annotate("replicator.v1.mittwald.de/replicate-to", &costly);
    assert_eq!(
        bounded("patterns", &create(pushed).under("presets: [replicators]")),
        "deny copied-everywhere"
    );
}

#[test]
fn looked_up_globs_are_bounded() {
    let copy = secret("a", &[])
        .within(&"a".repeat(63))
        .annotate("secrets.educates.dev/secret-name", "home/a")
        .annotate("secrets.educates.dev/copier-rule", "secretexporter/a");
    for glob in [format!("*{}b", "a".repeat(40)), format!("*{}b", "[".repeat(60))] {
        let rule = json!({"targetNamespaces": {"nameSelector": {"matchNames": vec![glob; 21_000]}}});
        let exporter = object("secrets.educates.dev/v1beta1", "SecretExporter", "a")
            .within("home")
            .with("/spec/rules", json!([rule]));
        let write = create(copy.clone()).under("presets: [educates]").beside(&[&exporter]);
        assert_eq!(bounded("globs", &write), "deny copy-unauthorized");
    }
}

#[test]
fn requests_and_guarded_keys_are_bounded() {
    let names: Vec<_> = (0..12_000).map(|n| format!("{n}.b.svc")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let csr = Csr { dns_names: &names, ..Csr::default() }.with_key_of(&LEAF);
    assert_eq!(
        bounded("names in a CSR", &create(certificate_request("ClusterIssuer/letsencrypt-a", &csr))),
        "warn request-limit"
    );
    let huge = certificate_request("ClusterIssuer/corp", &"-----BEGIN ".repeat(LARGEST / 11));
    assert_eq!(bounded("a huge CSR", &create(huge)), "warn request-limit");
    let keys = secret("a", &[("v", &repeated(RSA_LEAF.key.as_bytes(), MIB))]);
    let guard = format!("custody: [{{name: a, namespaces: [b], names: [c], publicKeys: ['{}']}}]", pin(&CA));
    assert!(!bounded("keys to pin", &create(keys).under(&guard)).contains("key-away"));
}

#[test]
fn a_binding_costs_in_proportion_to_the_guarded_keys() {
    let role = cluster_role("r", "[{apiGroups: [''], resources: [secrets], verbs: [get]}]");
    let write = create(cluster_role_binding("b", "ClusterRole/r", &["User/alice"])).beside(&[&role]);
    for (namespace, name) in [("pki", "ca-N"), ("team-N", "ca"), ("team-N", "*-ca"), ("team-*", "ca-N")] {
        let [few, many] = [100, 1000].map(|count| {
            let item = |number: usize| {
                let [namespace, name] = [namespace, name].map(|glob| glob.replace('N', &number.to_string()));
                json!({"name": "CA", "namespaces": [namespace], "names": [name]})
            };
            let settings = json!({"lookups": true, "custody": (0..count).map(item).collect::<Value>()});
            let cost = wasm::metered(&write.request, &settings, &write.cluster);
            let all_keys = format!("and {} more, by `read`", count - 2);
            assert!(cost.response.to_string().contains(&all_keys), "{}", cost.response);
            cost.instructions
        });
        assert!(many < 15 * few, "{namespace}/{name}: {few} instructions, and {many} at ten times");
    }
}

#[test]
fn the_labeller_verifies_no_signature() {
    let write = create(tls("nats-a-tls", &LEAF).field("ca.crt", &CA.crt));
    let [labeller, gate] = ["mutate", "validate"]
        .map(|phase| wasm::metered(&write.request, &json!({"phase": phase}), &write.cluster));
    assert!(
        labeller.instructions * 10 < gate.instructions,
        "{} beside {}",
        labeller.instructions,
        gate.instructions
    );
}

#[test]
fn the_module_is_at_most_two_mebibytes() {
    assert!(pki_contract_e2e::module_path().metadata().unwrap().len() <= 2 << 20);
}
