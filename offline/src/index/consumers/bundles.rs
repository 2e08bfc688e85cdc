//! trust-manager's Bundles, which join their sources and copy the result to every namespace.

use pki_contract::internals::resource::{Fault, Items, Kind, LabelSelector, Nullable, Str, json, views};

use crate::Object;

views! {
    struct Whole<'a> { spec: Nullable<Spec<'a>> }
    struct Spec<'a> { sources: Items<Item<'a>> }
    struct Item<'a> {
        config_map: Option<Selection<'a>>,
        secret: Option<Selection<'a>>,
        #[serde(rename = "useDefaultCAs")]
        use_default_cas: Nullable<bool>,
    }
    struct Selection<'a> { name: Str<'a>, key: Str<'a>, selector: Option<LabelSelector<'a>> }
}

pub struct Bundle<'a> {
    pub object: &'a Object,
    /// What is inline is not among them: the Bundle holds that itself.
    pub sources: Vec<BundleSource<'a>>,
    pub has_public_roots: bool,
}

/// Secrets or ConfigMaps in trust-manager's namespace, by name or by selector.
pub struct BundleSource<'a> {
    pub kind: Kind,
    pub name: Str<'a>,
    pub selector: Option<LabelSelector<'a>>,
    /// Empty for every data key.
    pub key: Str<'a>,
}

impl<'a> Bundle<'a> {
    pub(super) fn read(object: &'a Object) -> Result<Self, Fault> {
        let items = json::parse::<Whole>(&object.json)?.spec.0.sources.0;
        let has_public_roots = items.iter().any(|item| *item.use_default_cas);
        let selections = items
            .into_iter()
            .flat_map(|item| [(Kind::ConfigMap, item.config_map), (Kind::Secret, item.secret)]);
        let source = |(kind, selection): (_, Option<_>)| {
            let Selection { name, key, selector } = selection?;
            Some(BundleSource { kind, name, selector, key })
        };
        Ok(Self { object, sources: selections.filter_map(source).collect(), has_public_roots })
    }
}
