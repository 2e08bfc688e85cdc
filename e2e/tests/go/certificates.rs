//! Certificates with one part damaged, and with every kind of name and date.

use pki_contract_e2e::pki::{CA, Kind, Spec, armour, der, elements, extension, oid, sequence};

use crate::edits;
use crate::question::{Case, Question};

const FIELDS: [&str; 7] = ["version", "serial", "algorithm", "issuer", "validity", "subject", "key"];
const VALIDITY: usize = 4;
const KEY: usize = 6;
const EXTENSIONS: usize = 7;

/// The signed fields of a certificate, the same on any day.
fn fields(key: Kind) -> Vec<Vec<u8>> {
    let mut fields = elements(&elements(&Spec { key, ..Spec::leaf("db") }.signed_by(&CA).crt_der)[0]);
    fields[VALIDITY] = sequence(&[&der(0x17, &[b"250102030405Z"]), &der(0x18, &[b"20600708091011Z"])]);
    fields
}

fn unsigned(fields: &[Vec<u8>]) -> Vec<u8> {
    sequence(&[&sequence(&[&fields.concat()]), &elements(&CA.crt_der)[1], &der(3, &[&[0, 1, 2]])])
}

fn case(name: String, der: &[u8]) -> Case {
    Question::Pool { ca: armour("CERTIFICATE", der) }.named(name)
}

/// One of each extension that Go reads.
fn extensions() -> Vec<(&'static str, Vec<u8>)> {
    let text = |tag, text: &str| der(tag, &[text.as_bytes()]);
    let uri = text(0x86, "spiffe://example.org/a");
    let names = [text(0x82, "a.example.org"), text(0x81, "a@example.org"), vec![0x87, 4, 10, 0, 0, 1]];
    let subtree = |list, name: &[u8]| der(list, &[&sequence(&[name])]);
    let constraints = [subtree(0xa0, &names[0]), subtree(0xa1, &[0x87, 8, 10, 0, 0, 0, 255, 0, 0, 0])];
    let list_of = |parts: &[&[u8]]| sequence(&[&sequence(parts)]);
    [
        ("subjectKeyId", "2.5.29.14", text(4, "id")),
        ("keyUsage", "2.5.29.15", vec![3, 2, 1, 0x86]),
        ("altNames", "2.5.29.17", sequence(&[&names.concat(), &uri])),
        ("basicConstraints", "2.5.29.19", sequence(&[&[1, 1, 0xff, 2, 1, 3]])),
        ("nameConstraints", "2.5.29.30", sequence(&[&constraints.concat()])),
        ("distributionPoints", "2.5.29.31", list_of(&[&der(0xa0, &[&der(0xa0, &[&uri])])])),
        ("policies", "2.5.29.32", list_of(&[&oid("1.2.3.4")])),
        ("policyMappings", "2.5.29.33", list_of(&[&oid("1.2.3.4"), &oid("1.2.3.5")])),
        ("authorityKeyId", "2.5.29.35", sequence(&[&text(0x80, "id")])),
        ("policyConstraints", "2.5.29.36", sequence(&[&[0x80, 1, 1, 0x81, 1, 2]])),
        ("extendedKeyUsage", "2.5.29.37", sequence(&[&oid("1.3.6.1.5.5.7.3.1")])),
        ("inhibitAnyPolicy", "2.5.29.54", vec![2, 1, 1]),
        ("authorityAccess", "1.3.6.1.5.5.7.1.1", list_of(&[&oid("1.3.6.1.5.5.7.48.1"), &uri])),
    ]
    .map(|(name, id, value)| (name, extension(id, name == "keyUsage", &value)))
    .into()
}

/// Text made of these pieces, some of which are sure to be in the wrong place.
fn jumble(random: &mut fastrand::Rng, start: &str) -> String {
    const PIECES: [&str; 22] = [
        "a", "example", ".org", ".", "*", "@", ":", ":80", "/", "//", "[::1]", "[", "%", "%41", "%c3", "?",
        "#", " ", "\"", "\\", "_", "10.0.0.1",
    ];
    (0..random.usize(..5)).fold(start.into(), |text, _| text + PIECES[random.usize(..PIECES.len())])
}

pub fn cases() -> Vec<Case> {
    let (sound, random) = (fields(Kind::P256), &mut fastrand::Rng::with_seed(1));
    let with = |at: usize, field: Vec<u8>| {
        let mut fields = sound.clone();
        fields[at] = field;
        unsigned(&fields)
    };
    let extended = |extension: &[u8]| with(EXTENSIONS, der(0xa3, &[&sequence(&[extension])]));
    let mut cases = Vec::new();
    // The parts within the signed one have their own names below.
    for (edit, der) in edits::of(&unsigned(&sound), random) {
        let is_named_below =
            edit.starts_with(".0.") && !edit.starts_with(".0.7 ") && !edit.starts_with(".0.7.0 ");
        cases.extend((!is_named_below).then(|| case(format!("certificate{edit}"), &der)));
    }
    for (at, name) in FIELDS.iter().enumerate() {
        let edits = edits::of(&sound[at], random).into_iter();
        cases.extend(edits.map(|(edit, field)| case(format!("{name}{edit}"), &with(at, field))));
    }
    for (name, kind) in [("RSA key", Kind::Rsa(1024)), ("Ed25519 key", Kind::Ed25519)] {
        let edits = edits::of(&fields(kind)[KEY], random).into_iter();
        cases.extend(edits.map(|(edit, key)| case(format!("{name}{edit}"), &with(KEY, key))));
    }
    for (name, extension) in extensions() {
        let edits = edits::of(&extension, random).into_iter();
        cases.extend(edits.map(|(edit, extension)| case(format!("{name}{edit}"), &extended(&extension))));
    }
    for (tag, date) in DATES {
        let validity = sequence(&[&der(tag, &[date.as_bytes()]).repeat(2)]);
        cases.push(case(format!("date {date}"), &with(VALIDITY, validity)));
    }
    for (kind, tag, start) in
        [("email", 0x81, "a"), ("DNS", 0x82, ""), ("URI", 0x86, ""), ("URI", 0x86, "https://")]
    {
        for _ in 0..250 {
            let text = jumble(random, start);
            let name = sequence(&[&der(tag, &[text.as_bytes()])]);
            let constraint = extension("2.5.29.30", true, &sequence(&[&der(0xa0, &[&name])]));
            cases.push(case(format!("{kind} name {text}"), &extended(&extension("2.5.29.17", false, &name))));
            cases.push(case(format!("{kind} constraint {text}"), &extended(&constraint)));
        }
    }
    cases
}

const DATES: [(u8, &str); 13] = [
    (0x17, "491231235959Z"),
    (0x17, "500101000000Z"),
    (0x17, "2501020304Z"),
    (0x17, "250229000000Z"),
    (0x17, "250101240000Z"),
    (0x17, "251231235960Z"),
    (0x17, "250102030405+0100"),
    (0x17, "250102030405"),
    (0x18, "99991231235959Z"),
    (0x18, "00010101000000Z"),
    (0x18, "202501020304Z"),
    (0x18, "20250102030405.5Z"),
    (0x18, "20250102030405-0800"),
];
