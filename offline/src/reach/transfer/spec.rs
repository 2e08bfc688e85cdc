//! What an ExternalSecret or a PushSecret, or their cluster-wide forms, ask the controller to copy.

use std::collections::BTreeSet;
use std::sync::Arc;

use pki_contract::internals::resource::{
    Fault, FieldPath, Items, LabelSelector, Nullable, Pairs, Str, json, views,
};
use serde::de::IgnoredAny;

use crate::Object;
use crate::reach::metadata::Namespaces;
use crate::reach::pattern::Pattern;

views! {
    struct ExternalSecret<'a> { spec: Nullable<PullSpec<'a>> }
    struct PushSecret<'a> { spec: Nullable<PushSpec<'a>> }
    struct ClusterWide<'a> { spec: Nullable<ClusterSpec<'a>> }
    struct ClusterSpec<'a> {
        external_secret_name: Str<'a>,
        external_secret_spec: Nullable<PullSpec<'a>>,
        push_secret_spec: Nullable<PushSpec<'a>>,
        namespaces: Items<Str<'a>>,
        namespace_selector: Option<LabelSelector<'a>>,
        namespace_selectors: Items<LabelSelector<'a>>,
    }
    struct Reference<'a> {
        kind: Str<'a>,
        name: Str<'a>,
        label_selector: Option<LabelSelector<'a>>,
    }

    struct PullSpec<'a> {
        secret_store_ref: Nullable<Reference<'a>>,
        target: Nullable<Target<'a>>,
        data: Items<Pull<'a>>,
        data_from: Items<Pull<'a>>,
    }
    struct Target<'a> {
        name: Str<'a>,
        template: Nullable<Template<'a>>,
    }
    struct Template<'a> { template_from: Items<TemplateFrom<'a>> }
    struct TemplateFrom<'a> { secret: Option<TemplateSecret<'a>> }
    struct TemplateSecret<'a> {
        name: Str<'a>,
        items: Items<Remote<'a>>,
    }
    struct Pull<'a> {
        remote_ref: Option<Remote<'a>>,
        extract: Option<Remote<'a>>,
        find: Option<Find<'a>>,
        source_ref: Nullable<SourceRef<'a>>,
    }
    struct SourceRef<'a> { store_ref: Option<Reference<'a>> }
    struct Remote<'a> {
        key: Str<'a>,
        property: Str<'a>,
        metadata_policy: Str<'a>,
    }
    struct Find<'a> {
        name: Nullable<FindName<'a>>,
        tags: Option<Pairs<'a>>,
    }
    struct FindName<'a> { regexp: Str<'a> }

    struct PushSpec<'a> {
        secret_store_refs: Items<Reference<'a>>,
        selector: Nullable<PushSelector<'a>>,
        data: Items<Push<'a>>,
        data_to: Items<Push<'a>>,
        template: Option<IgnoredAny>,
    }
    struct PushSelector<'a> { secret: Option<PushSource<'a>> }
    struct PushSource<'a> {
        name: Str<'a>,
        selector: Option<Shared<'a>>,
    }
    struct Push<'a> {
        r#match: Nullable<PushMatch<'a>>,
        remote_key: Str<'a>,
        metadata: Nullable<PushMetadata<'a>>,
    }
    struct PushMatch<'a> {
        secret_key: Str<'a>,
        remote_ref: Nullable<PushTarget<'a>>,
    }
    struct PushTarget<'a> { remote_key: Str<'a> }
    struct PushMetadata<'a> { spec: Nullable<PushMetadataSpec<'a>> }
    struct PushMetadataSpec<'a> { remote_namespace: Str<'a> }
}

/// A selector that each of an object's transfers has.
#[derive(serde::Deserialize)]
#[serde(from = "LabelSelector<'a>", bound = "'de: 'a")]
struct Shared<'a>(Arc<LabelSelector<'a>>);

impl<'a> From<LabelSelector<'a>> for Shared<'a> {
    fn from(selector: LabelSelector<'a>) -> Self {
        Self(Arc::new(selector))
    }
}

/// One thing that one object has the controller copy.
pub struct Transfer<'a> {
    pub object: &'a Object,
    pub field: FieldPath,
    /// Where the object is, or where a cluster-wide one puts its own.
    pub namespace: String,
    pub direction: Direction,
    pub wanted: Wanted<'a>,
    /// Positions in `Transfers::stores`.
    pub stores: Vec<usize>,
    /// The name of the Secret that is filled.
    pub target: String,
}

#[derive(PartialEq)]
pub enum Direction {
    /// From a store into the namespace.
    Pull,
    /// Within the namespace, as a template.
    Template,
    /// From the namespace to a store. A ClusterSecretStore lets it name another namespace than the store's.
    Push { remote_namespace: String },
}

pub enum Wanted<'a> {
    /// With the data keys that are taken. None means all.
    Named(String, Vec<String>),
    /// Only the labels and annotations of the Secret of this name.
    Metadata(String),
    Matching(Pattern),
    Labelled(Arc<LabelSelector<'a>>, Vec<String>),
}

/// The positions of the stores of a namespace that have a name, or that a selector picks.
pub type FindStores<'f> = &'f dyn Fn(&str, &str, Option<&LabelSelector>) -> Vec<usize>;

/// The object whose transfers are read, and where.
#[derive(Clone, Copy)]
struct Origin<'s, 'a> {
    object: &'a Object,
    root: &'static str,
    namespace: &'s str,
    find_stores: FindStores<'s>,
}

/// None for an object of another kind.
pub fn transfers_of<'a>(
    object: &'a Object,
    namespaces: &Namespaces,
    find_stores: FindStores,
) -> Result<Vec<Transfer<'a>>, Fault> {
    let origin = Origin { object, root: "spec", namespace: &object.place.namespace, find_stores };
    match object.place.kind.as_str() {
        "ExternalSecret" => {
            Ok(origin.pulls(&json::parse::<ExternalSecret>(&object.json)?.spec, &object.place.name))
        }
        "PushSecret" => Ok(origin.pushes(&json::parse::<PushSecret>(&object.json)?.spec)),
        "ClusterExternalSecret" | "ClusterPushSecret" => {
            let spec = json::parse::<ClusterWide>(&object.json)?.spec.0;
            let selectors = spec.namespace_selectors.iter().chain(&spec.namespace_selector);
            let mut all: BTreeSet<_> =
                selectors.flat_map(|selector| namespaces.selected_by(selector)).collect();
            all.extend(spec.namespaces.iter().map(|name| name.to_string()));
            let (name, mut transfers) = (or(&spec.external_secret_name, &object.place.name), Vec::new());
            for namespace in &all {
                let within = |root| Origin { root, namespace, ..origin };
                transfers.extend(within("spec.externalSecretSpec").pulls(&spec.external_secret_spec, name));
                transfers.extend(within("spec.pushSecretSpec").pushes(&spec.push_secret_spec));
            }
            Ok(transfers)
        }
        _ => Ok(Vec::new()),
    }
}

impl<'a> Origin<'_, 'a> {
    fn transfer(
        self,
        field: FieldPath,
        direction: Direction,
        wanted: Wanted<'a>,
        target: &str,
    ) -> Transfer<'a> {
        let (namespace, target) = (self.namespace.into(), target.into());
        Transfer { object: self.object, field, namespace, direction, wanted, stores: Vec::new(), target }
    }

    fn stores(self, reference: &Reference) -> Vec<usize> {
        let home = if &*reference.kind == "ClusterSecretStore" { "" } else { self.namespace };
        (self.find_stores)(home, &reference.name, reference.label_selector.as_ref())
    }

    fn pulls(self, spec: &PullSpec<'a>, own_name: &str) -> Vec<Transfer<'a>> {
        let (target, mut transfers) = (or(&spec.target.name, own_name), Vec::new());
        for (list, pulls) in [("data", &spec.data), ("dataFrom", &spec.data_from)] {
            for (at, pull) in pulls.iter().enumerate() {
                let Some(wanted) = pull.wanted() else { continue };
                let field = FieldPath::new(self.root).then(list).index(at);
                let stores =
                    self.stores(pull.source_ref.store_ref.as_ref().unwrap_or(&spec.secret_store_ref));
                transfers.push(Transfer { stores, ..self.transfer(field, Direction::Pull, wanted, target) });
            }
        }
        for (at, from) in spec.target.template.template_from.iter().enumerate() {
            let Some(secret) = from.secret.as_ref().filter(|secret| !secret.items.is_empty()) else {
                continue;
            };
            let fields = secret.items.iter().map(|item| item.key.to_string()).collect();
            let field = FieldPath::new(self.root).then("target.template.templateFrom").index(at);
            transfers.push(self.transfer(
                field,
                Direction::Template,
                Wanted::Named(secret.name.to_string(), fields),
                target,
            ));
        }
        transfers
    }

    fn pushes(self, spec: &PushSpec<'a>) -> Vec<Transfer<'a>> {
        let Some(source) = &spec.selector.secret else { return Vec::new() };
        let stores: Vec<_> = spec.secret_store_refs.iter().flat_map(|store| self.stores(store)).collect();
        let transfer = |push: &Push| {
            // A template can put any field under any name, and an item without a key sends the whole Secret.
            let key = Some(&push.r#match.secret_key).filter(|key| !key.is_empty() && spec.template.is_none());
            let fields = Vec::from_iter(key.map(|key| key.to_string()));
            let wanted = match &source.selector {
                Some(labels) if source.name.is_empty() => Wanted::Labelled(Arc::clone(&labels.0), fields),
                _ => Wanted::Named(source.name.to_string(), fields),
            };
            let direction =
                Direction::Push { remote_namespace: push.metadata.spec.remote_namespace.to_string() };
            let target = or(&push.r#match.remote_ref.remote_key, &push.remote_key);
            let field = FieldPath::new(self.root).then("selector");
            Transfer { stores: stores.clone(), ..self.transfer(field, direction, wanted, target) }
        };
        let mut transfers: Vec<_> = spec.data.iter().chain(spec.data_to.iter()).map(transfer).collect();
        if transfers.is_empty() {
            transfers.push(transfer(&Push::default()));
        }
        transfers
    }
}

impl<'a> Pull<'a> {
    fn wanted(&self) -> Option<Wanted<'a>> {
        if let Some(Remote { key, property, metadata_policy }) =
            self.remote_ref.as_ref().or(self.extract.as_ref())
        {
            let fields = Vec::from_iter((!property.is_empty()).then(|| property.to_string()));
            let is_metadata = &**metadata_policy == "Fetch";
            return Some(if is_metadata {
                Wanted::Metadata(key.to_string())
            } else {
                Wanted::Named(key.to_string(), fields)
            });
        }
        // The provider ignores `name` where there are `tags`.
        let Find { name, tags } = self.find.as_ref()?;
        Some(match tags {
            Some(tags) => Wanted::Labelled(
                Arc::new(LabelSelector { match_labels: tags.clone(), ..LabelSelector::default() }),
                Vec::new(),
            ),
            None => Wanted::Matching(Pattern::regex(&name.regexp)),
        })
    }
}

fn or<'t>(text: &'t str, otherwise: &'t str) -> &'t str {
    if text.is_empty() { otherwise } else { text }
}
