//! What a write takes away, and consent to it.

use std::sync::LazyLock;

use pki_contract_e2e::csr::pin;

use crate::prelude::*;

pub const CERT_MANAGER: &str = "system:serviceaccount:cert-manager:cert-manager";
const RETIRE: &str = "pki-contract/retire";
const DENYING: &str = "rules: {ca-lost: deny, trust-dropped: deny, lossy-renewal: deny}";

/// `CA`'s name with another key, as `genCA` makes it at an upgrade.
pub static NEXT: LazyLock<Identity> =
    LazyLock::new(|| Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed());

pub fn change(old: Value, new: Value) -> Write {
    update(old, new).under("presets: []").by("alice")
}

pub fn deletion(old: Value) -> Write {
    let write = change(old.clone(), old);
    Write {
        request: write.request.clone().with("/operation", "DELETE").with("/object", Value::Null),
        ..write
    }
}

pub fn bundle(fields: &[(&str, &[&Identity])]) -> Value {
    fields.iter().fold(object("v1", "ConfigMap", "roots"), |map, (name, roots)| {
        map.set(&["data", name], roots.iter().map(|root| &*root.crt).collect::<String>())
    })
}

fn pair(identity: &Identity) -> Value {
    secret("pki", &[("tls.crt", &identity.crt), ("tls.key", &identity.key)])
}

#[test]
fn a_ca_is_not_lost_in_silence() {
    let renewed = Spec::ca("interior-ca").days(0, 7000).self_signed();
    let lapsed = Spec::ca("interior-ca").days(-400, -2).self_signed();
    let by_content = |ca: &Identity| secret("pki", &[("a", &ca.crt_der), ("b", &gzip(ca.key.as_bytes()))]);
    let edwards = |seed| Spec { key: Kind::Ed25519, seed, ..Spec::ca("root") }.self_signed();
    let both = pair(&CA).field("b.crt", &OTHER_CA.crt).field("b.key", &OTHER_CA.key);
    let release = pair(&CA).with("/type", "helm.sh/release.v1");
    table! {
        "replaced": change(pair(&CA), pair(&NEXT)) => "warn ca-lost";
        "with its ca.crt": change(pair(&CA).field("ca.crt", &CA.crt), pair(&NEXT)) => "warn ca-lost";
        "emptied": change(pair(&CA), secret("pki", &[])) => "warn ca-lost";
        "overwritten by a leaf": change(pair(&CA), pair(&LEAF).field("ca.crt", &CA.crt)) => "warn ca-lost";
        "only its key goes": change(pair(&CA), pair(&CA).field("tls.key", "")) => "warn ca-lost";
        "only its certificate goes": change(pair(&CA), pair(&CA).field("tls.crt", "")) => "warn trust-dropped";
        "one of two keys goes": change(both.clone(), both.field("b.key", "")) => "warn ca-lost";
        "under any names and wrapping": change(by_content(&CA), by_content(&NEXT)) => "warn ca-lost";
        "a key that states no public half": change(pair(&edwards(0)), pair(&edwards(1))) => "warn ca-lost";
        "deleted": deletion(pair(&RSA_CA)) => "warn ca-lost";
        "only re-encoded": change(pair(&CA), by_content(&CA)) => "admit";
        "renewed with its key": change(pair(&CA), pair(&renewed)) => "admit";
        "the old root stays": change(pair(&CA), pair(&NEXT).field("old.crt", &CA.crt)) => "admit";
        "it had expired": change(pair(&lapsed), pair(&NEXT)) => "admit";
        "a leaf is deleted": deletion(pair(&LEAF)) => "admit";
        "an old revision of a release is deleted": deletion(release) => "admit";
        "a leak is deleted": deletion(pair(&LEAF).exposed()).under("presets: [cozystack]") => "admit";
    }
}

#[test]
fn an_intermediate_may_follow_another_of_its_issuer() {
    let issuing = |seed, root: &Identity| pair(&Spec { seed, ..Spec::ca("issuing") }.signed_by(root));
    let keyed = |seed, root: &Identity| {
        pair(&Spec { seed, names_issuers_key: true, ..Spec::ca("issuing") }.signed_by(root))
    };
    let with_root = |seed, root: &Identity| issuing(seed, root).field("ca.crt", &root.crt);
    table! {
        "beside the root": change(with_root(0, &CA), with_root(1, &CA)) => "admit";
        "with no root at hand": change(issuing(0, &CA), issuing(1, &CA)) => "admit";
        "by the key identifier": change(keyed(0, &CA), keyed(1, &CA)) => "admit";
        "with another key identifier": change(keyed(0, &CA), keyed(1, &NEXT)) => "warn ca-lost";
        "of another root": change(issuing(0, &CA), issuing(1, &OTHER_CA)) => "warn ca-lost";
        "of a new root with the old name": change(with_root(0, &CA), with_root(1, &NEXT)) => "warn ca-lost";
        "of a new root, beside the old": change(with_root(0, &CA), with_root(1, &NEXT).field("old.crt", &CA.crt)) => "admit";
    }
}

#[test]
fn a_lone_key_and_a_self_signed_server_can_be_cas() {
    let alone = |ca: &Identity| secret("pki", &[("ca.key", &ca.key)]);
    let listed = "engines: [{name: e, secrets: [{role: ca, match: {names: [pki]}}]}]";
    let own = |seed, start, end| pair(&Spec { seed, ..Spec::leaf("hook") }.days(start, end).self_signed());
    table! {
        "a key alone": change(alone(&CA), alone(&NEXT)) => "admit";
        "listed as a CA's": change(alone(&CA), alone(&NEXT)).under(listed) => "warn ca-lost";
        "and deleted": deletion(alone(&CA)).under(listed) => "warn ca-lost";
        "self-signed, early": change(own(0, -30, 3620), own(1, 0, 3650)) => "warn ca-lost";
        "self-signed, when due": change(own(0, -60, 30), own(1, 0, 90)) => "admit";
    }
}

#[test]
fn those_whose_job_it_is_are_never_refused() {
    let swap = || change(pair(&CA), pair(&NEXT)).under(DENYING);
    let owned = "engines: [{name: e, writers: [operator], secrets: [{role: ca, match: {names: [pki]}}]}]";
    let marked = |root: &Identity| secret("pki", &[("ca.crt", &root.crt)]).label("copy", "true");
    let issued = |ca: &Identity| pair(ca).annotate("cert-manager.io/certificate-name", "pki");
    let deleted_by = |account: &str| {
        deletion(pair(&CA)).under(DENYING).by(&format!("system:serviceaccount:kube-system:{account}"))
    };
    table! {
        "a person": swap() => "deny ca-lost";
        "cert-manager": swap().by(CERT_MANAGER) => "warn ca-lost";
        "cert-manager elsewhere": change(issued(&CA), issued(&NEXT)).under(DENYING).by("system:serviceaccount:pki:my-cert-manager") => "warn ca-lost";
        "the entry's writer": swap().under(owned).by("operator") => "admit";
        "another writer": swap().under(owned) => "deny ca-lost; warn wrong-writer";
        "a marked copy": change(marked(&CA), marked(&NEXT)).under("copies: [{match: {labels: {copy: 'true'}}}]") => "admit";
        "its namespace goes": deleted_by("namespace-controller") => "admit";
        "its owner goes": deleted_by("generic-garbage-collector") => "admit";
        "an add-on in kube-system": deleted_by("sealed-secrets-controller") => "deny ca-lost";
    }
}

#[test]
fn the_consent_in_a_message_lifts_its_finding() {
    let long = "x".repeat(64);
    let named = Spec::ca(&long).self_signed();
    let once = "engines: [{name: e, secrets: [{role: ca, match: {names: [pki]}, createOnce: true}]}]";
    for (rule, write) in [
        ("ca-lost", change(secret("pki", &[(&long, &named.key), ("crt", &named.crt)]), pair(&NEXT))),
        ("ca-lost", deletion(pair(&CA))),
        ("ca-replaced", change(pair(&CA), pair(&NEXT)).under(once)),
        ("trust-dropped", change(bundle(&[("a", &[&CA, &OTHER_CA])]), bundle(&[("a", &[&NEXT])]))),
        ("lossy-renewal", change(pair(&LEAF).field("ca.crt", &CA.crt), pair(&LEAF))),
    ] {
        let said = write.says();
        assert!(
            said.starts_with(&format!("[{rule}] ")) && said.len() <= 256 && !said.contains('\n'),
            "{said}"
        );
        let (_, pins) = said.split_once(&format!(" {RETIRE}=")).unwrap();
        for side in ["object", "oldObject"].into_iter().filter(|side| write.request[side].is_object()) {
            let consenting = |pins: &str| {
                let request = write.request.clone().set(&[side, "metadata", "annotations", RETIRE], pins);
                Write { request, ..write.clone() }.under(DENYING).outcome()
            };
            assert_eq!(consenting(pins), "admit", "{rule} on {side}");
            assert_eq!(consenting(&format!("{}, {pins}\n", pin(&RSA_CA))), "admit");
            assert_eq!(consenting(&pin(&RSA_CA)), format!("deny {rule}"));
        }
    }
}

#[test]
fn a_bundle_keeps_one_of_its_cas() {
    let map = |roots: &[&Identity]| bundle(&[("ca.crt", roots)]);
    let anchor = |root: &Identity| secret("pki", &[("ca.crt", &root.crt)]);
    let lapsed = Spec::ca("lapsed").days(-9, -1).self_signed();
    let renewed = Spec::ca("interior-ca").days(0, 7000).self_signed();
    let chain = |name: &str| {
        let issuing = Spec::ca(name).signed_by(&CA);
        map(&[&Spec::leaf("db").signed_by(&issuing), &issuing])
    };
    let two = |first: &Identity| bundle(&[("a", &[first]), ("b", &[&OTHER_CA])]);
    table! {
        "swapped": change(map(&[&CA]), map(&[&NEXT])) => "warn trust-dropped";
        "swapped in a Secret": change(anchor(&CA), anchor(&NEXT)) => "warn trust-dropped";
        "emptied": change(map(&[&CA]), map(&[])) => "warn trust-dropped";
        "one field of two": change(two(&CA), two(&NEXT)) => "warn trust-dropped";
        "a field is removed": change(two(&CA), bundle(&[("b", &[&OTHER_CA])])) => "warn trust-dropped";
        "only an expired one is kept": change(map(&[&lapsed, &CA]), map(&[&lapsed, &NEXT])) => "warn trust-dropped";
        "an expired one is swapped": change(map(&[&lapsed]), map(&[&NEXT])) => "admit";
        "renewed with its key": change(map(&[&CA]), map(&[&renewed])) => "admit";
        "a staged file takes over": change(bundle(&[("1", &[&CA]), ("2", &[&NEXT])]), bundle(&[("2", &[&NEXT])])) => "admit";
        "a leaf's chain": change(chain("R10"), chain("R11")) => "admit";
        "deleted": deletion(map(&[&CA])) => "admit";
    }
}

#[test]
fn a_leaf_is_replaced_by_one_as_good() {
    fn leaf<'a>(names: &'a [&'a str], spec: Spec<'a>) -> Value {
        pair(&Spec { alt_names: names, ..spec }.signed_by(&CA)).field("ca.crt", &CA.crt)
    }
    let next = || Spec { seed: 1, ..Spec::leaf("db") };
    let old = || leaf(&["db.example.org", "old.example.org"], Spec::leaf("db").days(-60, 30));
    let to = |names: &[&str], spec: Spec| change(old(), leaf(names, spec));
    let same = ["DB.example.org"];
    table! {
        "one name fewer": to(&same, next()) => "admit";
        "a wildcard": to(&["*.example.org"], next()) => "admit";
        "a shorter life": to(&same, next().days(0, 6)) => "admit";
        "emptied, to be issued again": change(old(), secret("pki", &[])) => "admit";
        "another site's": to(&["shop.example.org", "*.db.example.org"], next()) => "warn lossy-renewal";
        "no client auth": to(&same, Spec { usages: &[SERVER], ..next() }) => "warn lossy-renewal";
        "no server auth": to(&same, Spec { usages: &[CLIENT], ..next() }) => "warn lossy-renewal";
        "an older one": to(&same, next().days(-80, 10)) => "warn lossy-renewal";
        "ca.crt is emptied": change(old(), old().field("ca.crt", "")) => "warn lossy-renewal";
    }
}

#[test]
fn a_broken_old_object_is_no_reason_to_deny() {
    let after = |old: Value| {
        let write = change(pair(&CA), pair(&NEXT)).under(DENYING);
        Write { request: write.request.clone().with("/oldObject", old), ..write }
    };
    table! {
        "not a map": after(7.into()) => "admit";
        "data of the wrong type": after(pair(&CA).with("/data", 7)) => "admit";
        "too many values": after(pair(&CA).with("/list", vec![0; 260_000])) => "admit";
        "partly unopened": after(pair(&CA).field("z", "BZh91AY&SY")) => "warn ca-lost";
        "deleted": deletion(pair(&CA).with("/data/z", "not base64")).under(DENYING) => "admit";
    }
}

#[test]
fn a_key_in_a_config_map_is_one_finding() {
    let holding = |text: &str| create(object("v1", "ConfigMap", "nginx").with("/data/conf", text));
    let pinned =
        format!("custody: [{{name: c, namespaces: [pki], names: [ca], publicKeys: ['{}']}}]", pin(&CA));
    table! {
        "a key": holding(&LEAF.key) => "warn inline-key";
        "a guarded key": holding(&CA.key).under(&pinned) => "warn key-away";
        "with key-away off": holding(&CA.key).under(&pinned).under("rules: {key-away: 'off'}") => "warn inline-key";
        "in a trust bundle": holding(&CA.key).under("engines: [{name: e, configMaps: [{names: [nginx]}]}]") => "deny exposed-key";
        "a script that names the header": holding("grep -- '-----BEGIN PRIVATE KEY-----' $1") => "admit";
        "a certificate": holding(&CA.crt) => "admit";
    }
}
