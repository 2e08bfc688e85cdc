//! What an ExternalSecret, a ClusterExternalSecret or a PushSecret asks the controller to fetch.

use std::collections::BTreeSet;

use pki_contract::internals::resource::{
    Fault, FieldPath, Items, Kind, LabelSelector, Nullable, Pairs, Str, json, views,
};
use regex::Regex;
use serde::de::IgnoredAny;

use super::store::{ANY_NAMESPACE, NAME_LABEL, Namespaces};
use crate::Object;

views! {
    struct ExternalSecret<'a> { spec: Nullable<PullSpec<'a>> }
    struct ClusterExternalSecret<'a> { spec: Nullable<ClusterPullSpec<'a>> }
    struct ClusterPullSpec<'a> {
        external_secret_name: Str<'a>,
        external_secret_spec: Nullable<PullSpec<'a>>,
        namespaces: Items<Str<'a>>,
        namespace_selector: Option<LabelSelector<'a>>,
        namespace_selectors: Items<LabelSelector<'a>>,
    }
    struct PullSpec<'a> {
        secret_store_ref: Nullable<Reference<'a>>,
        target: Nullable<Reference<'a>>,
        data: Items<Pull<'a>>,
        data_from: Items<Pull<'a>>,
    }
    struct Reference<'a> {
        kind: Str<'a>,
        name: Str<'a>,
    }
    struct Pull<'a> {
        remote_ref: Option<Remote<'a>>,
        extract: Option<Remote<'a>>,
        find: Option<Find<'a>>,
        source_ref: Nullable<Source<'a>>,
    }
    struct Source<'a> { store_ref: Option<Reference<'a>> }
    struct Remote<'a> {
        key: Str<'a>,
        property: Str<'a>,
    }
    struct Find<'a> {
        name: Nullable<Pattern<'a>>,
        tags: Pairs<'a>,
    }
    struct Pattern<'a> { regexp: Str<'a> }

    struct PushSecret<'a> { spec: Nullable<PushSpec<'a>> }
    struct PushSpec<'a> {
        secret_store_refs: Items<Reference<'a>>,
        selector: Nullable<PushSelector<'a>>,
        data: Items<Push<'a>>,
        data_to: Option<IgnoredAny>,
        template: Option<IgnoredAny>,
    }
    struct PushSelector<'a> { secret: Option<PushSource<'a>> }
    struct PushSource<'a> {
        name: Str<'a>,
        selector: Option<LabelSelector<'a>>,
    }
    struct Push<'a> { r#match: Nullable<PushMatch<'a>> }
    struct PushMatch<'a> { secret_key: Str<'a> }
}

/// One thing that one object has the controller fetch.
pub struct Errand<'a> {
    pub object: &'a Object,
    /// The object's position in the input.
    pub position: usize,
    pub field: FieldPath,
    /// Where the object is, or for a ClusterExternalSecret where it puts an ExternalSecret.
    pub namespace: String,
    pub wanted: Wanted<'a>,
    /// The data keys that it takes. Empty for all of them.
    pub fields: Vec<String>,
    /// The namespace and name of each store that it reads, or that a PushSecret writes to.
    pub stores: Vec<(String, String)>,
    /// The Secret that an ExternalSecret fills.
    pub target: String,
}

pub enum Wanted<'a> {
    Named(String),
    /// A pattern that does not compile here is absent, and so fits every name.
    Matching(Option<Regex>, LabelSelector<'a>),
}

impl Errand<'_> {
    pub fn is_push(&self) -> bool {
        self.object.kind == Some(Kind::PushSecret)
    }
}

impl Reference<'_> {
    fn store(&self, namespace: &str) -> (String, String) {
        let home = if &*self.kind == Kind::ClusterSecretStore.name() { "" } else { namespace };
        (home.into(), self.name.to_string())
    }
}

/// None for an object of another kind.
pub fn errands_of<'a>(
    source @ (_, object): (usize, &'a Object),
    namespaces: &Namespaces,
) -> Result<Vec<Errand<'a>>, Fault> {
    let (own_namespace, own_name) = (&object.place.namespace, &object.place.name);
    match object.kind {
        Some(Kind::ExternalSecret) => {
            let spec = json::parse::<ExternalSecret>(&object.json)?.spec;
            Ok(pulls(source, "spec", &spec, own_namespace, own_name))
        }
        Some(Kind::ClusterExternalSecret) => {
            let spec = json::parse::<ClusterExternalSecret>(&object.json)?.spec.0;
            let name =
                if spec.external_secret_name.is_empty() { own_name } else { &*spec.external_secret_name };
            let selectors = || spec.namespace_selectors.iter().chain(&spec.namespace_selector);
            let selected =
                namespaces.iter().filter(|(_, labels)| selectors().any(|each| each.selects(labels)));
            let mut all: BTreeSet<_> = selected.map(|(name, _)| *name).collect();
            // Files seldom hold the Namespaces, and the selector is meant to find some.
            if all.is_empty() {
                all.extend(
                    selectors().map(|each| each.match_labels.get(NAME_LABEL).unwrap_or(ANY_NAMESPACE)),
                );
            }
            all.extend(spec.namespaces.iter().map(|name| &**name));
            let in_one = |namespace| {
                pulls(source, "spec.externalSecretSpec", &spec.external_secret_spec, namespace, name)
            };
            Ok(all.into_iter().flat_map(in_one).collect())
        }
        Some(Kind::PushSecret) => {
            Ok(Vec::from_iter(push(source, json::parse::<PushSecret>(&object.json)?.spec.0)))
        }
        _ => Ok(Vec::new()),
    }
}

fn pulls<'a>(
    (position, object): (usize, &'a Object),
    root: &'static str,
    spec: &PullSpec<'a>,
    namespace: &str,
    name: &str,
) -> Vec<Errand<'a>> {
    let mut errands = Vec::new();
    for (list, pulls) in [("data", &spec.data), ("dataFrom", &spec.data_from)] {
        for (at, pull) in pulls.iter().enumerate() {
            let (wanted, property) = match (pull.remote_ref.as_ref().or(pull.extract.as_ref()), &pull.find) {
                (Some(remote), _) => (Wanted::Named(remote.key.to_string()), &*remote.property),
                (None, Some(find)) => {
                    let labels =
                        LabelSelector { match_labels: find.tags.clone(), ..LabelSelector::default() };
                    (Wanted::Matching(Regex::new(&find.name.regexp).ok(), labels), "")
                }
                (None, None) => continue,
            };
            errands.push(Errand {
                object,
                position,
                field: FieldPath::new(root).then(list).index(at),
                namespace: namespace.into(),
                wanted,
                fields: if property.is_empty() { Vec::new() } else { vec![property.into()] },
                stores: vec![
                    pull.source_ref.store_ref.as_ref().unwrap_or(&spec.secret_store_ref).store(namespace),
                ],
                target: if spec.target.name.is_empty() { name } else { &spec.target.name }.into(),
            });
        }
    }
    errands
}

fn push<'a>((position, object): (usize, &'a Object), spec: PushSpec<'a>) -> Option<Errand<'a>> {
    let (source, namespace) = (spec.selector.0.secret?, &object.place.namespace);
    let wanted = match source.selector {
        Some(labels) if source.name.is_empty() => Wanted::Matching(None, labels),
        _ => Wanted::Named(source.name.to_string()),
    };
    let mut fields: Vec<_> = spec.data.iter().map(|item| item.r#match.secret_key.to_string()).collect();
    // A template can put any field under any name, and an item without a key sends the whole Secret.
    if spec.template.is_some() || spec.data_to.is_some() || fields.iter().any(String::is_empty) {
        fields.clear();
    }
    let stores = spec.secret_store_refs.iter().map(|store| store.store(namespace)).collect();
    let field = "spec.selector".into();
    Some(Errand {
        object,
        position,
        field,
        namespace: namespace.clone(),
        wanted,
        fields,
        stores,
        target: String::new(),
    })
}
