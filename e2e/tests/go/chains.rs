//! Every signature algorithm, and seeded chains in which each certificate may have something unusual.

use fastrand::Rng;
use pki_contract_e2e::pki::{
    CLIENT, Hash, Identity, Kind, SERVER, Spec, armour, der, elements, extension, oid, sequence,
};

use crate::question::{Case, Question};

/// Each with a signature that is right, damaged, written in another way, or by another key.
pub fn signatures() -> Vec<Case> {
    use {Hash::*, Kind::*};
    let rsa = [Sha1, Sha256, Sha384, Sha512, Pss(32), Pss(20)].map(|hash| (Rsa(2048), hash));
    let ecdsa = [P256, P384, P521].map(|key| [Sha1, Sha256, Sha384, Sha512].map(|hash| (key, hash)));
    let mut cases = Vec::new();
    for (key, hash) in [&rsa[..], &ecdsa.concat(), &[(Rsa(1024), Sha256), (Ed25519, Sha512)]].concat() {
        let [ca, twin] = [0, 1].map(|seed| Spec { key, hash, seed, ..Spec::ca("rsa-ca") }.self_signed());
        let leaf = Spec { hash, ..Spec::leaf("db") }.signed_by(&ca);
        let mut flipped = leaf.crt_der.clone();
        *flipped.last_mut().unwrap() ^= 1;
        let parts = elements(&leaf.crt_der);
        let header = 2 + usize::from(parts[2][1].saturating_sub(0x80));
        let longer = sequence(&[&parts[0], &parts[1], &der(3, &[&parts[2][header..], &[0]])]);
        for (name, crt, ca) in [
            ("right", &leaf.crt_der, &ca),
            ("flipped", &flipped, &ca),
            ("with a stray byte", &longer, &ca),
            ("by a twin", &leaf.crt_der, &twin),
        ] {
            let question = Question::Path { crt: armour("CERTIFICATE", crt), ca: ca.crt.clone() };
            cases.push(question.named(format!("{key:?} {hash:?} signature {name}")));
        }
    }
    cases
}

const NAMES: [(u8, &[u8]); 12] = [
    (0x82, b"example.org"),
    (0x82, b"a.Example.org"),
    (0x82, b"*.example.org"),
    (0x82, b"b.a.example.org"),
    (0x82, b"example.org."),
    (0x81, b"a@example.org"),
    (0x81, b"b@a.example.org"),
    (0x86, b"spiffe://example.org/a"),
    (0x86, b"https://a.example.org:1"),
    (0x86, b"urn:a"),
    (0x87, &[10, 0, 0, 1]),
    (0x87, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 10, 0, 0, 1]),
];

const CONSTRAINTS: [(u8, &[u8]); 11] = [
    (0x82, b"example.org"),
    (0x82, b".example.org"),
    (0x82, b"a.example.org"),
    (0x82, b""),
    (0x81, b"example.org"),
    (0x81, b".example.org"),
    (0x81, b"a@example.org"),
    (0x86, b"example.org"),
    (0x86, b".example.org"),
    (0x87, &[10, 0, 0, 0, 255, 0, 0, 0]),
    (0x87, &[0; 32]),
];

fn pick<T: Copy>(random: &mut Rng, all: &[T]) -> T {
    all[random.usize(..all.len())]
}

/// Adds each of its choices to `story`, which names the case.
fn extensions(random: &mut Rng, is_ca: bool, story: &mut String) -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    let mut add = |name: String, id, value: Vec<u8>| {
        *story += &format!(" {name}");
        all.push(extension(id, true, &value));
    };
    let policy = |random: &mut Rng| pick(random, &["1.2.3.1", "1.2.3.2", "2.5.29.32.0"]);
    if !is_ca || random.u8(..8) == 0 {
        let (tag, name) = pick(random, &NAMES);
        add(format!("name={tag:x}:{}", name.escape_ascii()), "2.5.29.17", sequence(&[&der(tag, &[name])]));
    }
    if is_ca && random.u8(..3) == 0 {
        let ((tag, name), (verb, list)) =
            (pick(random, &CONSTRAINTS), pick(random, &[("permits", 0xa0), ("excludes", 0xa1)]));
        let subtrees = sequence(&[&der(list, &[&sequence(&[&der(tag, &[name])])])]);
        add(format!("{verb}={tag:x}:{}", name.escape_ascii()), "2.5.29.30", subtrees);
    }
    if is_ca && random.u8(..6) == 0 {
        let length = random.u8(..3);
        add(format!("pathLength={length}"), "2.5.29.19", sequence(&[&[1, 1, 0xff, 2, 1, length]]));
    }
    if random.u8(..10) == 0 {
        let bits = pick(random, &[0x04, 0x86, 0x80, 0]);
        add(format!("keyUsage={bits:x}"), "2.5.29.15", vec![3, 2, 0, bits]);
    }
    if random.bool() {
        let id = policy(random);
        add(format!("policy={id}"), "2.5.29.32", sequence(&[&sequence(&[&oid(id)])]));
    }
    if is_ca && random.u8(..8) == 0 {
        let (own, next) = (policy(random), policy(random));
        add(format!("maps={own}>{next}"), "2.5.29.33", sequence(&[&sequence(&[&oid(own), &oid(next)])]));
    }
    if random.u8(..5) == 0 {
        let (tag, skipped) = (pick(random, &[0x80, 0x80, 0x81]), random.u8(..3));
        add(format!("policyConstraint={tag:x}:{skipped}"), "2.5.29.36", sequence(&[&[tag, 1, skipped]]));
    }
    if is_ca && random.u8(..8) == 0 {
        let skipped = random.u8(..2);
        add(format!("inhibitAny={skipped}"), "2.5.29.54", vec![2, 1, skipped]);
    }
    if random.u8(..60) == 0 {
        add("unknown".into(), "1.2.3.4", vec![5, 0]);
    }
    all
}

fn issue(random: &mut Rng, name: &str, issuer: Option<&Identity>, story: &mut String) -> Identity {
    *story += &format!(" | {name}");
    let is_ca = name != "leaf";
    let extensions = &extensions(random, is_ca, story);
    let usual = if is_ca { Spec::ca(name) } else { Spec::leaf(name) };
    let usual = Spec { extensions, key: Kind::Ed25519, names_issuers_key: random.bool(), ..usual };
    let (oddity, spec) = match random.u8(..40) {
        0 if is_ca => (" expired", usual.days(-9, -1)),
        1 if is_ca => (" future", usual.days(1, 9)),
        2 => (" v1", Spec { version_1: true, ..usual }),
        3 => (" no-CA", Spec { is_ca: false, ..usual }),
        4 => (" clients", Spec { usages: &[CLIENT], ..usual }),
        5 => (" servers", Spec { usages: &[SERVER], ..usual }),
        6 | 7 => (" named-root", Spec { name: "root", seed: random.u64(1..3), ..usual }),
        _ => ("", usual),
    };
    *story += oddity;
    issuer.map_or_else(|| spec.self_signed(), |issuer| spec.signed_by(issuer))
}

fn seeded(seed: u64) -> Case {
    let (random, mut story) = (&mut Rng::with_seed(seed), format!("chain {seed}"));
    let mut chain: Vec<Identity> = Vec::new();
    for name in ["root", "upper", "lower"][..random.usize(1..=3)].iter().chain(&["leaf"]) {
        chain.insert(0, issue(random, name, chain.first(), &mut story));
    }
    let anchor = if random.u8(..6) == 0 { random.usize(..chain.len()) } else { chain.len() - 1 };
    let ca = chain[anchor].crt.clone();
    if random.bool() {
        chain.pop();
    }
    random.shuffle(&mut chain[1..]);
    let crt = chain.iter().map(|identity| &*identity.crt).collect();
    Question::Path { crt, ca }.named(format!("{story} | anchor {anchor}"))
}

pub fn cases() -> Vec<Case> {
    signatures().into_iter().chain((0..1000).map(seeded)).collect()
}
