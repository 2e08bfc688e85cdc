//! Which requests the rules of a role allow. This follows Kubernetes' `evaluation_helpers.go`.

use std::collections::BTreeSet;

use crate::resource::LabelSelector;
use crate::resource::json::{Items, Str, views};

views! {
    /// A Role or a ClusterRole.
    pub struct Role<'a> {
        pub rules: Items<PolicyRule<'a>>,
        pub aggregation_rule: Option<AggregationRule<'a>>,
    }
    pub struct AggregationRule<'a> {
        pub cluster_role_selectors: Items<LabelSelector<'a>>,
    }
    pub struct PolicyRule<'a> {
        pub api_groups: Items<Str<'a>>,
        pub resources: Items<Str<'a>>,
        pub resource_names: Items<Str<'a>>,
        pub verbs: Items<Str<'a>>,
    }
}

/// Requests of which any one is enough for some purpose.
pub struct Permission {
    /// Each an API group and a resource, such as `("", "pods/exec")`.
    pub resources: &'static [(&'static str, &'static str)],
    /// Verbs that are authorized with the name of one object.
    pub named: &'static [&'static str],
    /// Verbs that are authorized with an empty name, and then reach every object.
    pub unnamed: &'static [&'static str],
}

/// The objects that a permission holds for.
#[derive(Clone, Debug, PartialEq)]
pub enum Objects {
    All,
    /// Sorted, and each once.
    Named(Vec<String>),
}

impl Objects {
    pub fn is_none(&self) -> bool {
        matches!(self, Self::Named(names) if names.is_empty())
    }

    pub fn contains(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Named(names) => names.binary_search_by(|known| known.as_str().cmp(name)).is_ok(),
        }
    }
}

impl Permission {
    pub fn granted_by(&self, rules: &[PolicyRule]) -> Objects {
        let mut names = BTreeSet::new();
        for rule in rules {
            if !self.resources.iter().any(|(group, resource)| rule.covers(group, resource)) {
                continue;
            }
            let (named, unnamed) = (rule.has_any_verb(self.named), rule.has_any_verb(self.unnamed));
            // Names are compared as text: `*` is no wildcard, and `""` fits a request without a name.
            if rule.resource_names.is_empty() && (named || unnamed)
                || unnamed && rule.resource_names.iter().any(|name| name.is_empty())
            {
                return Objects::All;
            }
            if named {
                names.extend(rule.resource_names.iter().map(|name| &**name).filter(|name| !name.is_empty()));
            }
        }
        Objects::Named(names.into_iter().map(String::from).collect())
    }
}

impl PolicyRule<'_> {
    /// Whether it has one of the verbs on Secrets, by whichever names.
    pub fn allows_on_secrets(&self, verbs: &[&str]) -> bool {
        self.covers("", "secrets") && self.has_any_verb(verbs)
    }

    fn has_any_verb(&self, verbs: &[&str]) -> bool {
        !verbs.is_empty() && self.verbs.iter().any(|verb| &**verb == "*" || verbs.contains(&&**verb))
    }

    /// `*/exec` covers that subresource of everything, but `pods/*` is only text.
    fn covers(&self, group: &str, resource: &str) -> bool {
        let is_subresource = |listed: &str| {
            listed
                .strip_prefix("*/")
                .is_some_and(|sub| resource.split_once('/').is_some_and(|(_, own)| own == sub))
        };
        self.api_groups.iter().any(|listed| &**listed == "*" || &**listed == group)
            && self
                .resources
                .iter()
                .any(|listed| &**listed == "*" || &**listed == resource || is_subresource(listed))
    }
}
