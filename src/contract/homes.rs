//! The `custody` items by their homes, so that finding the guards of all keys does not try each item on each key.

use std::collections::BTreeMap;

use super::custody::CustodyTerms;
use super::schema::{Custody, Globs};
use super::{Contract, ContractPart};

/// Stands for any glob with a star, which may fit any text.
const ANY: &str = "*";

pub struct Homes<'a> {
    items: Vec<(ContractPart<'a>, &'a Custody)>,
    /// A namespace and a name, to places in `items`.
    places: BTreeMap<(&'a str, &'a str), Vec<usize>>,
}

fn headings(globs: &Globs) -> impl Iterator<Item = &str> {
    globs.included().map(|glob| if glob.contains('*') { ANY } else { glob })
}

impl<'a> Homes<'a> {
    /// For the Secrets of one namespace, or of all if it is empty.
    pub fn new(contract: &'a Contract, scope: &str) -> Self {
        let mut homes = Self { items: Vec::new(), places: BTreeMap::new() };
        let is_in_scope = |namespace: &&str| scope.is_empty() || [scope, ANY].contains(namespace);
        for source in contract.sources(scope) {
            for item in source.terms.custody.iter() {
                for namespace in headings(&item.namespaces).filter(is_in_scope) {
                    for name in headings(&item.names) {
                        homes.places.entry((namespace, name)).or_default().push(homes.items.len());
                    }
                }
                homes.items.push((source, item));
            }
        }
        homes
    }

    /// What `Contract::custody_of` gives.
    pub fn custody_of(&self, namespace: &'a str, name: &'a str) -> Option<CustodyTerms<'a>> {
        let mut places: Vec<usize> = Vec::new();
        for home in [(namespace, name), (namespace, ANY), (ANY, name), (ANY, ANY)] {
            places.extend(self.places.get(&home).into_iter().flatten());
        }
        // The first item in the settings names the key.
        places.sort_unstable();
        places.dedup();
        let candidates = places.into_iter().filter_map(|place| self.items.get(place));
        let holding = candidates.filter(|(source, _)| source.holds_in(namespace));
        CustodyTerms::among(holding.map(|(_, item)| *item), namespace, name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_trying_every_item_finds() {
        let settings = r#"{
            "presets": ["cilium", {"name": "istio", "namespaces": ["a"]}],
            "custody": [
                {"name": "wide", "namespaces": ["*", "!b"], "names": ["*-ca", "x"], "readers": ["User/a"]},
                {"name": "twice", "namespaces": ["a", "a", "b*"], "names": ["x", "x*", "!xy"]},
                {"name": "plain", "namespaces": ["a", "cilium"], "names": ["x", "cilium-ca"]},
                {"name": "by name", "namespaces": ["b"], "names": ["*"], "readers": ["User/a", "User/b"]}
            ]}"#;
        let contract = Contract::from_json(settings, |_| Ok(())).unwrap();
        let summary = |custody: Option<CustodyTerms>| {
            custody.map(|custody| (custody.name().unwrap().to_owned(), custody.size()))
        };
        let (everywhere, mut guarded) = (Homes::new(&contract, ""), 0);
        for namespace in ["a", "b", "b*", "*", "c", "cilium", "istio-system"] {
            let local = Homes::new(&contract, namespace);
            for name in ["x", "xy", "xz", "x*", "*", "y", "cilium-ca", "cacerts"] {
                let expected = summary(contract.custody_of(namespace, name));
                guarded += usize::from(expected.is_some());
                assert_eq!(summary(everywhere.custody_of(namespace, name)), expected, "{namespace}/{name}");
                assert_eq!(summary(local.custody_of(namespace, name)), expected, "{namespace}/{name}");
            }
        }
        assert!((10..50).contains(&guarded), "{guarded}");
    }
}
