//! Kubernetes' label selector.

use super::{Items, Pairs, Str, views};

views! {
    pub struct Requirement<'a> {
        key: Str<'a>,
        operator: Str<'a>,
        values: Items<Str<'a>>,
    }
}

#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub labels: &'a Pairs<'a>,
    pub expressions: &'a [Requirement<'a>],
}

impl Selector<'_> {
    pub fn is_empty(self) -> bool {
        self.labels.iter().next().is_none() && self.expressions.iter().all(Requirement::is_void)
    }

    pub fn selects(self, labels: &Pairs) -> bool {
        self.labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.expressions.iter().all(|requirement| requirement.is_void() || requirement.holds(labels))
    }
}

impl Requirement<'_> {
    /// Educates passes over a set with no values.
    fn is_void(&self) -> bool {
        matches!(&*self.operator, "In" | "NotIn") && self.values.is_empty()
    }

    fn holds(&self, labels: &Pairs) -> bool {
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
