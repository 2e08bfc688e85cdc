//! A Role or a ClusterRole.

use crate::resource::LabelSelector;
use crate::resource::json::{Items, Str, views};

views! {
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
