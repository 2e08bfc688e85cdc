//! The guarded Secrets that a binding could open.

use std::collections::BTreeSet;

use crate::contract::Homes;
use crate::contract::custody::CustodyTerms;
use crate::contract::schema::Custody;
use crate::resource::is_subdomain;
use crate::rules::custody::limits::{count_globs, spend_on_globs};
use crate::rules::prelude::*;

/// A guarded Secret. At admission its namespace and name may be an item's globs.
pub struct GuardedKey<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub custody: CustodyTerms<'a>,
}

pub fn describe_key(namespace: &str, name: &str, custody: &CustodyTerms) -> String {
    let place = format!("{}/{}", Quoted(namespace), Quoted(name));
    match custody.name().filter(|item| *item != name) {
        Some(item) => format!("{place} ({})", Quoted(item)),
        None => place,
    }
}

fn items_in_scope<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Custody> {
    let namespace = case.namespace();
    let items = case.contract.all(namespace, |terms| &terms.custody);
    items.filter(move |item| namespace.is_empty() || item.namespaces.admits(namespace))
}

/// No Secret is looked up, so each glob of an item stands for the Secrets that it fits. Read as a name,
/// a glob is also fitted by every wider glob, which is how another item's readers come to count.
pub fn keys_in_scope<'a>(case: &Case<'a>) -> Vec<GuardedKey<'a>> {
    let homes = Homes::new(case.contract, case.namespace());
    let (mut keys, mut seen) = (Vec::new(), BTreeSet::new());
    for item in items_in_scope(case) {
        let namespaces = match case.namespace() {
            "" => item.namespaces.included().collect(),
            own => vec![own],
        };
        for namespace in namespaces {
            for name in item.names.included().filter(|name| seen.insert((namespace, *name))) {
                keys.extend(homes.custody_of(namespace, name).map(|custody| GuardedKey {
                    namespace,
                    name,
                    custody,
                }));
            }
        }
    }
    keys
}

/// The guarded Secrets of these names, in the namespaces of `in_scope`. Absent if they are too many to tell.
pub fn keys_named<'a>(
    case: &Case<'a>,
    in_scope: &[GuardedKey<'a>],
    names: &'a [String],
) -> Option<Vec<GuardedKey<'a>>> {
    let mut keys = Vec::new();
    for namespace in in_scope.iter().map(|key| key.namespace).collect::<BTreeSet<_>>() {
        if !spend_on_globs(case, count_globs(case.contract), names.iter().map(String::as_str)) {
            return None;
        }
        for name in names.iter().filter(|name| is_subdomain(name)) {
            keys.extend(case.contract.custody_of(namespace, name).map(|custody| GuardedKey {
                namespace,
                name,
                custody,
            }));
        }
    }
    Some(keys)
}
