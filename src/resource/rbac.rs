//! Roles and bindings.

use super::json::{Items, Str, views};

views! {
    pub struct PolicyRule<'a> {
        pub api_groups: Items<Str<'a>>,
        pub resources: Items<Str<'a>>,
        pub resource_names: Items<Str<'a>>,
        pub verbs: Items<Str<'a>>,
    }
}

impl PolicyRule<'_> {
    /// Whether it has one of the verbs on Secrets, by whichever names.
    pub fn allows_on_secrets(&self, verbs: &[&str]) -> bool {
        let covers = |list: &[Str], wanted: &[&str]| {
            list.iter().any(|item| &**item == "*" || wanted.contains(&&**item))
        };
        covers(&self.api_groups, &[""]) && covers(&self.resources, &["secrets"]) && covers(&self.verbs, verbs)
    }
}
