//! What is handed out, and which keys in it may not be.

use memchr::memmem;

use crate::contract::schema::Entry;
use crate::material::scan::{Contents, scan_one};
use crate::material::{Budget, PrivateKey, encoding, load};
use crate::resource::Field;
use crate::rules::prelude::*;

/// What to call the object, if it must hold no key.
pub fn keyless_holder(case: &Case) -> Option<&'static str> {
    if case.resource.kind == Kind::ConfigMap {
        return (!case.contract.trust_bundles(&case.target()).is_empty()).then_some("a trust bundle");
    }
    let holder = if case.classification.is_anchor() { "a trust anchor" } else { "an exposed Secret" };
    case.classification.must_be_keyless().then_some(holder)
}

/// The form of the first key in each value that has one.
pub fn first_keys(contents: &Contents) -> impl Iterator<Item = (usize, &'static str)> {
    contents
        .keys
        .chunk_by(|a, b| a.value == b.value)
        .filter_map(|keys| keys.first().map(|key| (key.value, key.form)))
}

/// The fields that hold a key which the entry does not let out.
pub fn forbidden_keys<'a>(
    data: &'a Data,
    entry: Option<&Entry>,
) -> impl Iterator<Item = (&'a Field<'a>, &'static str)> {
    let kubeconfigs = entry.and_then(|entry| entry.exposable_kubeconfigs.as_ref());
    let fields = first_keys(data.contents()).filter_map(|(at, form)| Some((data.fields.get(at)?, form)));
    // Each kubeconfig is searched again, so only the first few get the chance.
    let mut chances = 0..16;
    fields.filter(move |(field, _)| {
        let is_listed = kubeconfigs.is_some_and(|names| names.admits(&field.name));
        !(is_listed && chances.next().is_some() && holds_only_client_keys(data, field.value.reveal()))
    })
}

/// Cuts each client key out of the kubeconfig, and searches what is left.
fn holds_only_client_keys(data: &Data, kubeconfig: &[u8]) -> bool {
    let Some((keys, rest)) = cut_client_keys(kubeconfig, data.budget) else { return false };
    let rest = scan_one(&rest, data.budget);
    let is_client_key = |key: &PrivateKey| {
        let id = key.id(data.budget);
        let certificates = data.contents().certificates.iter().map(|found| &found.certificate);
        let own = certificates.filter(|certificate| id.is_some() && certificate.public_key().id() == id);
        own.map(|certificate| certificate.claims_ca).max() == Some(false)
    };
    rest.keys.is_empty() && rest.unopened.is_empty() && keys.iter().all(is_client_key)
}

/// The key in each `client-key-data`, and all other text, decoded or not.
fn cut_client_keys(mut kubeconfig: &[u8], budget: &Budget) -> Option<(Vec<PrivateKey>, Vec<u8>)> {
    const MEMBER: &[u8] = b"client-key-data";
    let (mut keys, mut rest) = (Vec::new(), Vec::new());
    while let Some(at) = memmem::find(kubeconfig, MEMBER).filter(|_| keys.len() < 16) {
        let (before, after) = kubeconfig.split_at_checked(at + MEMBER.len())?;
        let value = after.get(after.iter().take_while(|byte| b"\"': \t".contains(byte)).count()..)?;
        let length = value
            .iter()
            .take(1 << 15)
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte))
            .count();
        let (encoded, tail) = value.split_at_checked(length)?;
        let pem = encoding::base64(encoded, b"")?;
        let (key, block) = load::key(&pem, budget).ok()?;
        rest.extend([before, b":", pem.get(..block.start)?, b":", pem.get(block.end..)?, b":"].concat());
        keys.push(key);
        kubeconfig = tail;
    }
    rest.extend_from_slice(kubeconfig);
    Some((keys, rest))
}
