//! Which requests the rules of a role allow. This follows Kubernetes' `evaluation_helpers.go`.

use std::collections::BTreeSet;

use crate::resource::rbac::PolicyRule;

/// Each an API group and a resource, such as `("", "pods/exec")`.
type Resources<'p> = &'p [(&'p str, &'p str)];

/// Requests of which any one is enough for some purpose.
pub struct Permission<'p> {
    pub resources: Resources<'p>,
    /// Verbs that are authorized with the name of one object.
    pub named: &'static [&'static str],
    /// Verbs that are authorized with an empty name, and then reach every object.
    pub unnamed: &'static [&'static str],
    /// One object is as good as all: whoever may change one Deployment can have it mount any Secret.
    pub any_will_do: bool,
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

impl<'p> Permission<'p> {
    /// Each of these verbs answers with the object, `patch` and `delete` even on a dry run. A list or a
    /// watch can be narrowed to one name.
    pub const fn to_read(resources: Resources<'p>) -> Self {
        let unnamed = &["list", "watch", "deletecollection"];
        Self { unnamed, ..Self::to(&["get", "list", "watch", "patch", "delete"], resources) }
    }

    /// To create one of the objects, or to change one.
    pub const fn to_write(resources: Resources<'p>) -> Self {
        Self { unnamed: &["create"], ..Self::to(&["update", "patch"], resources) }
    }

    pub const fn to_create(resources: Resources<'p>) -> Self {
        Self { unnamed: &["create"], ..Self::to(&[], resources) }
    }

    pub const fn to(named: &'static [&'static str], resources: Resources<'p>) -> Self {
        Self { resources, named, unnamed: &[], any_will_do: false }
    }

    /// See `any_will_do`.
    pub const fn any(self) -> Self {
        Self { any_will_do: true, ..self }
    }

    pub fn granted_by(&self, rules: &[PolicyRule]) -> Objects {
        let mut names = BTreeSet::new();
        for rule in rules {
            let (named, unnamed) = (has_any_verb(rule, self.named), has_any_verb(rule, self.unnamed));
            if !(named || unnamed) || !self.covers(rule) {
                continue;
            }
            // Names are compared as text: `*` is no wildcard, and `""` fits a request without a name.
            if rule.resource_names.is_empty()
                || unnamed && rule.resource_names.iter().any(|name| name.is_empty())
            {
                return Objects::All;
            }
            if named {
                names.extend(rule.resource_names.iter().map(|name| &**name).filter(|name| !name.is_empty()));
            }
        }
        if self.any_will_do && !names.is_empty() {
            return Objects::All;
        }
        Objects::Named(names.into_iter().map(String::from).collect())
    }

    /// `*/exec` covers that subresource of everything, but `pods/*` is only text.
    fn covers(&self, rule: &PolicyRule) -> bool {
        self.resources.iter().any(|(group, resource)| {
            let subresource = resource.split_once('/').map(|(_, subresource)| subresource);
            let fits = |listed: &str| {
                listed == "*"
                    || listed == *resource
                    || subresource.is_some() && listed.strip_prefix("*/") == subresource
            };
            rule.api_groups.iter().any(|listed| &**listed == "*" || &**listed == *group)
                && rule.resources.iter().any(|listed| fits(listed))
        })
    }
}

fn has_any_verb(rule: &PolicyRule, verbs: &[&str]) -> bool {
    !verbs.is_empty() && rule.verbs.iter().any(|verb| &**verb == "*" || verbs.contains(&&**verb))
}
