//! `exposed-key` and `uninspectable`: nothing that is handed out may hold a private key.

use memchr::memmem;

use super::{Case, Findings, Quoted};
use crate::contract::Standing;
use crate::contract::schema::{Entry, Rule};
use crate::material::scan::{Contents, scan_one};
use crate::material::{Budget, PrivateKey, encoding, load};
use crate::resource::{Field, Secret};

const RULES: &[Rule] = &[Rule::ExposedKey, Rule::Uninspectable];

pub(super) fn check(case: &Case, secret: &Secret, standing: &Standing, out: &mut Findings) {
    if standing.must_be_keyless() && out.wants(RULES) {
        let holder = if standing.is_anchor() { "a trust anchor" } else { "an exposed Secret" };
        report(case, secret, standing.entry(), holder, out);
    }
}

pub(super) fn check_config_map(case: &Case, data: &Secret, out: &mut Findings) {
    if out.wants(RULES) && !case.contract.trust_bundles(&case.subject()).is_empty() {
        report(case, data, None, "a trust bundle", out);
    }
}

fn report(case: &Case, secret: &Secret, entry: Option<&Entry>, holder: &str, out: &mut Findings) {
    let mut add = |rule, field: &dyn std::fmt::Display, what| match rule {
        Rule::ExposedKey => out.add(
            rule,
            field,
            format_args!(
                "{holder} holds a private key ({what}); remove the key, or hand out a key-free copy instead"
            ),
        ),
        _ => out.add(
            rule,
            field,
            format_args!("{holder} holds {what}, so a key cannot be ruled out; store the content unpacked"),
        ),
    };
    for (field, form) in forbidden_keys(secret, entry) {
        add(Rule::ExposedKey, field, form);
    }
    for (at, why) in &secret.contents().unopened {
        secret.fields.get(*at).into_iter().for_each(|field| add(Rule::Uninspectable, field, why));
    }
    let annotations = &case.resource.meta.annotations;
    let found = secret.annotation_contents(annotations);
    let keys = first_keys(found).map(|(at, form)| (Rule::ExposedKey, at, form));
    let mut hits =
        keys.chain(found.unopened.iter().map(|(at, why)| (Rule::Uninspectable, *at, *why))).peekable();
    let names: Vec<_> =
        hits.peek().map(|_| annotations.iter().map(|(name, _)| name).collect()).unwrap_or_default();
    for (rule, at, what) in hits {
        add(
            rule,
            &format_args!("metadata.annotations.{}", Quoted(names.get(at).copied().unwrap_or_default())),
            what,
        );
    }
}

/// The form of the first key in each value that has one.
fn first_keys(contents: &Contents) -> impl Iterator<Item = (usize, &'static str)> {
    contents
        .keys
        .chunk_by(|a, b| a.value == b.value)
        .filter_map(|keys| keys.first().map(|key| (key.value, key.form)))
}

/// The fields that hold a key which the entry does not let out.
pub fn forbidden_keys<'a>(
    secret: &'a Secret,
    entry: Option<&Entry>,
) -> impl Iterator<Item = (&'a Field<'a>, &'static str)> {
    let kubeconfigs = entry.and_then(|entry| entry.exposable_kubeconfigs.as_ref());
    let fields = first_keys(secret.contents()).filter_map(|(at, form)| Some((secret.fields.get(at)?, form)));
    // Each kubeconfig is searched again, so only the first few get the chance.
    let mut chances = 0..16;
    fields.filter(move |(field, _)| {
        let is_listed = kubeconfigs.is_some_and(|names| names.admits(&field.name));
        !(is_listed && chances.next().is_some() && holds_only_client_keys(secret, field.value.reveal()))
    })
}

/// Cuts each client key out of the kubeconfig, and searches what is left.
fn holds_only_client_keys(secret: &Secret, kubeconfig: &[u8]) -> bool {
    let Some((keys, rest)) = cut_client_keys(kubeconfig, secret.budget) else { return false };
    let rest = scan_one(&rest, secret.budget);
    let is_client_key = |key: &PrivateKey| {
        let id = key.id(secret.budget);
        let own = secret.contents().certificates.iter().filter(|found| id.is_some() && found.key == id);
        own.map(|found| found.claims_ca).max() == Some(false)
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
