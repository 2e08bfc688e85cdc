//! The labels of objects, and of the Namespaces among them.

use std::collections::BTreeMap;

use pki_contract::internals::resource::{Kind, LabelSelector, Metadata, Nullable, Pairs, json, views};

use crate::{Manifests, Object};

/// The API server gives every Namespace this label.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";
const POD_SECURITY: &str = "pod-security.kubernetes.io/enforce";

/// Stands for the namespaces that a selector picks, where the input has none of them.
pub const ANY_NAMESPACE: &str = "*";

views! {
    pub struct Described<'a> { pub metadata: Nullable<Metadata<'a>> }
}

pub fn metadata_of(object: &Object) -> Metadata<'_> {
    json::parse::<Described>(&object.json).unwrap_or_default().metadata.0
}

/// By name, each Namespace of the input with its labels. Of two with one name, either may be the real one.
pub struct Namespaces<'a>(BTreeMap<&'a str, Vec<(&'a Object, Pairs<'a>)>>);

impl<'a> Namespaces<'a> {
    pub fn read(manifests: &'a Manifests) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for object in manifests.objects.iter().filter(|object| object.kind == Some(Kind::Namespace)) {
            let (name, mut labels) = (object.place.name.as_str(), metadata_of(object).labels);
            labels.set(NAME_LABEL, name);
            by_name.entry(name).or_default().push((&**object, labels));
        }
        Self(by_name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().copied()
    }

    pub fn is_selected(&self, name: &str, selector: &LabelSelector) -> bool {
        let Some(objects) = self.0.get(name) else {
            let mut labels = Pairs::default();
            labels.set(NAME_LABEL, name);
            return selector.selects(&labels);
        };
        objects.iter().any(|(_, labels)| selector.selects(labels))
    }

    /// Files seldom hold the Namespaces, and a selector is meant to find some.
    pub fn selected_by(&self, selector: &LabelSelector) -> Vec<String> {
        let mut names: Vec<_> = self.names().filter(|name| self.is_selected(name, selector)).collect();
        if names.is_empty() {
            names.push(selector.match_labels.get(NAME_LABEL).unwrap_or(ANY_NAMESPACE));
        }
        names.into_iter().map(String::from).collect()
    }

    /// Those whose Pod Security level does not forbid a privileged Pod. The cluster's default level may.
    pub fn admitting_privileged_pods(&self) -> impl Iterator<Item = &'a Object> {
        let admits = |labels: &Pairs| labels.get(POD_SECURITY).is_none_or(|level| level == "privileged");
        self.0.values().filter_map(move |all| Some(all.iter().find(|(_, labels)| admits(labels))?.0))
    }
}
