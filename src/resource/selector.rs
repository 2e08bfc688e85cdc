//! Kubernetes' label selector.

use super::json::{Items, Pairs, Str, views};

views! {
    pub struct LabelSelector<'a> {
        pub match_labels: Pairs<'a>,
        pub match_expressions: Items<Requirement<'a>>,
    }
    pub struct Requirement<'a> {
        pub key: Str<'a>,
        pub operator: Str<'a>,
        pub values: Items<Str<'a>>,
    }
}

impl LabelSelector<'_> {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn selects(&self, labels: &Pairs) -> bool {
        labels.includes(&self.match_labels) && self.match_expressions.iter().all(|each| each.holds(labels))
    }
}

impl Requirement<'_> {
    pub fn holds(&self, labels: &Pairs) -> bool {
        let value = labels.get(&self.key);
        let listed = || self.values.iter().any(|known| value == Some(&**known));
        match &*self.operator {
            "In" => listed(),
            "NotIn" => !listed(),
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    }
}
