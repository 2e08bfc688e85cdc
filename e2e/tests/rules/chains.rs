//! Paths from a leaf to its CA. The outcomes are those of Go's verifier.

use crate::prelude::*;

const DNS: u8 = 0x82;
const EMAIL: u8 = 0x81;
const URI: u8 = 0x86;
const IP: u8 = 0x87;
const PERMITTED: u8 = 0xa0;
const EXCLUDED: u8 = 0xa1;

fn served(leaf: &Identity, intermediates: &[&Identity], root: &Identity) -> Value {
    let chain: String = [leaf].iter().chain(intermediates).map(|identity| &*identity.crt).collect();
    tls("web", leaf).field("tls.crt", chain).field("ca.crt", &root.crt)
}

fn through(middle: Spec, leaf: Spec) -> Value {
    let middle = middle.signed_by(&CA);
    served(&leaf.signed_by(&middle), &[&middle], &CA)
}

fn middle(extensions: &[Vec<u8>]) -> Spec<'_> {
    Spec { extensions, ..Spec::ca("middle") }
}

fn leaf(extensions: &[Vec<u8>]) -> Spec<'_> {
    Spec { extensions, ..Spec::leaf("db") }
}

fn path_length(length: u8) -> Vec<u8> {
    extension("2.5.29.19", true, &sequence(&[&[1, 1, 0xff, 2, 1, length]]))
}

#[test]
fn a_flaw_in_any_ca_of_the_path_is_named() {
    let under_root = |root: Spec| {
        let root = root.self_signed();
        let middle = middle(&[]).signed_by(&root);
        served(&leaf(&[]).signed_by(&middle), &[&middle], &root)
    };
    let only_crl_sign = extension("2.5.29.15", true, &[3, 2, 1, 2]);
    let unknown = [extension("1.2.3.4", true, &[5, 0])];
    for (object, cause) in [
        (through(middle(&[]).days(-9, -1), leaf(&[])), "\"middle\" expired on"),
        (through(middle(&[]).days(1, 9), leaf(&[])), "\"middle\" is not valid until"),
        (under_root(Spec::ca("root").days(-9, -1)), "\"root\" expired on"),
        (through(Spec::leaf("middle"), leaf(&[])), "\"middle\" is not a CA"),
        (through(Spec { version_1: true, ..middle(&[]) }, leaf(&[])), "\"middle\" is not a CA"),
        (under_root(Spec::leaf("root")), "\"root\" is not a CA"),
        (through(middle(&[only_crl_sign]), leaf(&[])), "keyCertSign"),
        (under_root(Spec { extensions: &[path_length(0)], ..Spec::ca("root") }), "path length of 0"),
        (through(middle(&unknown), leaf(&[])), "\"middle\" has an unknown critical extension"),
        (through(middle(&[]), leaf(&unknown)), "\"db\" has an unknown critical extension"),
        (through(middle(&[]), Spec { hash: Hash::Sha224, ..leaf(&[]) }), "algorithm that Go does not verify"),
        (served(&Spec { hash: Hash::Pss(20), ..leaf(&[]) }.signed_by(&RSA_CA), &[], &RSA_CA), "salt length"),
    ] {
        let said = create(object).says();
        assert!(said.starts_with("[broken-chain] data.tls.crt") && said.contains(cause), "{cause}: {said}");
    }
    table! {
        "a path of the allowed length": through(middle(&[path_length(0)]), leaf(&[])) => "admit";
        "a version 1 root": under_root(Spec { version_1: true, ..Spec::ca("root") }) => "admit";
        "an unknown extension that is not critical": through(middle(&[extension("1.2.3.4", false, &[5, 0])]), leaf(&[])) => "admit";
        "the leaf's own expiry": through(middle(&[]), leaf(&[]).days(-9, -1)) => "warn expired";
    }
}

#[test]
fn name_constraints_bind_each_kind_of_name() {
    const TEN: &[u8] = &[10, 0, 0, 0, 255, 0, 0, 0];
    type Name = (u8, &'static [u8]);
    let rows: [(u8, Name, Name, bool); 20] = [
        (PERMITTED, (DNS, b"example.org"), (DNS, b"a.EXAMPLE.org"), true),
        (PERMITTED, (DNS, b"example.org"), (DNS, b"example.org"), true),
        (PERMITTED, (DNS, b".example.org"), (DNS, b"example.org"), false),
        (PERMITTED, (DNS, b"example.org"), (DNS, b"an-example.org"), false),
        (PERMITTED, (DNS, b"example.org"), (IP, &[192, 0, 2, 1]), true),
        (PERMITTED, (DNS, b"a.example.org"), (DNS, b"*.example.org"), false),
        (EXCLUDED, (DNS, b"a.example.org"), (DNS, b"*.example.org"), false),
        (EXCLUDED, (DNS, b"a.example.org"), (DNS, b"b.example.org"), true),
        (EXCLUDED, (DNS, b""), (DNS, b"example.org"), false),
        (PERMITTED, (IP, TEN), (IP, &[10, 1, 2, 3]), true),
        (PERMITTED, (IP, TEN), (IP, &[11, 1, 2, 3]), false),
        (PERMITTED, (IP, TEN), (IP, &[10; 16]), false),
        (PERMITTED, (IP, &[0; 32]), (IP, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 10, 0, 0, 1]), false),
        (EXCLUDED, (IP, TEN), (IP, &[10, 1, 2, 3]), false),
        (PERMITTED, (EMAIL, b"example.org"), (EMAIL, b"a@example.org"), true),
        (PERMITTED, (EMAIL, b"a@example.org"), (EMAIL, b"a@EXAMPLE.org"), true),
        (PERMITTED, (EMAIL, b"a@example.org"), (EMAIL, b"A@example.org"), false),
        (PERMITTED, (URI, b"example.org"), (URI, b"spiffe://example.org:1/a"), true),
        (PERMITTED, (URI, b"example.org"), (URI, b"spiffe://example.org@example.net/a"), false),
        (PERMITTED, (DNS, b"example.org"), (URI, b"urn:no:host"), false),
    ];
    for (row, (list, constraint, name, is_allowed)) in rows.into_iter().enumerate() {
        let subtrees = sequence(&[&der(list, &[&sequence(&[&der(constraint.0, &[constraint.1])])])]);
        let names = extension("2.5.29.17", false, &sequence(&[&der(name.0, &[name.1])]));
        let said = create(through(middle(&[extension("2.5.29.30", true, &subtrees)]), leaf(&[names]))).says();
        let is_right = if is_allowed { said.is_empty() } else { said.contains("has a name constraint") };
        assert!(is_right, "row {row}: {said}");
    }
}

#[test]
fn a_policy_matters_only_where_a_ca_requires_one() {
    let policy = |id| extension("2.5.29.32", false, &sequence(&[&sequence(&[&oid(id)])]));
    let required = || extension("2.5.29.36", true, &sequence(&[&[0x80, 1, 0]]));
    let mapping = extension("2.5.29.33", true, &sequence(&[&sequence(&[&oid("1.2.3.1"), &oid("1.2.3.2")])]));
    let to_any =
        extension("2.5.29.33", true, &sequence(&[&sequence(&[&oid("1.2.3.1"), &oid("2.5.29.32.0")])]));
    table! {
        "a mapping to any policy": through(middle(&[policy("1.2.3.1"), to_any.clone()]), leaf(&[])) => "warn broken-chain";
        "the same in a CA with no policy": through(middle(&[to_any]), leaf(&[])) => "admit";
        "another policy, and none required": through(middle(&[policy("1.2.3.1")]), leaf(&[policy("1.2.3.2")])) => "admit";
        "the required one": through(middle(&[policy("1.2.3.1"), required()]), leaf(&[policy("1.2.3.1")])) => "admit";
        "another": through(middle(&[policy("1.2.3.1"), required()]), leaf(&[policy("1.2.3.2")])) => "warn broken-chain";
        "none": through(middle(&[policy("1.2.3.1"), required()]), leaf(&[])) => "warn broken-chain";
        "any policy": through(middle(&[policy("2.5.29.32.0"), required()]), leaf(&[policy("1.2.3.2")])) => "admit";
        "a mapped one": through(middle(&[policy("1.2.3.1"), required(), mapping]), leaf(&[policy("1.2.3.2")])) => "admit";
    }
}

#[test]
fn one_valid_path_is_enough() {
    let [old, new] = [middle(&[]).days(-9, -1), middle(&[])].map(|spec| spec.signed_by(&CA));
    let server = leaf(&[]).signed_by(&new);
    let old_root = Spec::ca("interior-ca").days(-9, -1).self_signed();
    // The root and the intermediate have each signed the other.
    let crossed = Spec::ca("interior-ca").signed_by(&new);
    table! {
        "an expired intermediate before its renewal": served(&server, &[&old, &new], &CA) => "admit";
        "an expired root before its renewal": served(&server, &[&new], &CA).field("ca.crt", old_root.crt + &CA.crt) => "admit";
        "a loop beside a path": served(&server, &[&crossed, &new], &CA) => "admit";
        "only a loop": served(&server, &[&crossed, &new], &OTHER_CA) => "warn broken-chain";
    }
}

#[test]
fn the_search_for_a_path_is_bounded() {
    let twins: Vec<_> =
        (1..=40).map(|seed| Spec { seed, ..Spec::ca("interior-ca") }.self_signed().crt).collect();
    let after = |others: String| tls("web", &LEAF).field("ca.crt", others + &CA.crt);
    table! {
        "the sixteenth candidate": after(twins[..15].concat()) => "admit";
        "other names cost nothing": after(pki_contract_e2e::workloads::roots(50)) => "admit";
    }
    let said = create(after(twins.concat())).says();
    assert!(said.contains("within the signature checks allowed"), "{said}");
}

#[test]
fn wrong_signer_asks_only_who_signed() {
    let settings = "engines: [{name: own, secrets: [{match: {names: [web]}, role: leaf, signedBy: own-ca}]}]";
    let signed_by =
        |object: Value, ca: &Value| create(object.field("ca.crt", "")).under(settings).beside(&[ca]);
    let ca = tls("own-ca", &CA);
    let in_other_fields = secret("own-ca", &[("ca-cert.pem", &CA.crt), ("ca-key.pem", &CA.key)]);
    let twin = Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed();
    let unknown = |issuer| tls("web", &Spec { hash: Hash::Sha224, ..leaf(&[]) }.signed_by(issuer));
    let between = middle(&[]).signed_by(&CA);
    let deep = leaf(&[]).signed_by(&between);
    let three_fields =
        secret("web", &[("cert.pem", &deep.crt), ("key.pem", &deep.key), ("chain.pem", &between.crt)]);
    table! {
        "through an expired intermediate": signed_by(through(middle(&[]).days(-9, -1), leaf(&[])), &ca) => "warn expired";
        "through a leaf": signed_by(through(Spec::leaf("middle"), leaf(&[])), &ca) => "deny wrong-signer";
        "an unknown algorithm": signed_by(unknown(&twin), &ca) => "warn unchecked";
        "the same under another issuer's name": signed_by(unknown(&OTHER_CA), &ca) => "deny wrong-signer";
        "a CA in other fields": signed_by(tls("web", &LEAF), &in_other_fields) => "admit";
        "its twin": signed_by(tls("web", &leaf(&[]).signed_by(&twin)), &in_other_fields) => "deny wrong-signer";
        "an intermediate in a field of its own": signed_by(three_fields, &ca) => "admit";
    }
}
