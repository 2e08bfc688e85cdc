//! What the rules report.

use std::fmt::{self, Display};

use crate::resource::FieldPath;

/// Past this many of one rule, findings are only counted.
const MOST_PER_RULE: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The rule's name.
    pub rule: &'static str,
    pub field: FieldPath,
    /// What is wrong; what to do.
    pub message: String,
    /// How many more of this rule were counted after it and not kept.
    pub more: usize,
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}] {}: {}", self.rule, self.field, self.message)
    }
}

/// One list for each rule that has fired.
#[derive(Default)]
pub struct Findings(Vec<(&'static str, Vec<Finding>)>);

impl Findings {
    pub(super) fn add(&mut self, rule: &'static str, field: FieldPath, message: &dyn Display) {
        let finding = || Finding { rule, field, message: message.to_string(), more: 0 };
        let Some((_, list)) = self.0.iter_mut().find(|(name, _)| *name == rule) else {
            return self.0.push((rule, vec![finding()]));
        };
        if list.len() < MOST_PER_RULE {
            list.push(finding());
        } else if let Some(last) = list.last_mut() {
            last.more += 1;
        }
    }

    /// Rule by rule, and within a rule in the order found.
    pub fn into_list(self) -> Vec<Finding> {
        self.0.into_iter().flat_map(|(_, list)| list).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_with_many_findings_is_counted_and_hides_no_other() {
        let mut findings = Findings::default();
        for rule in ["a"; 130].into_iter().chain(["b"]) {
            findings.add(rule, "data".into(), &"wrong");
        }
        let list = findings.into_list();
        assert_eq!((list.len(), list[99].more, list[100].rule), (101, 30, "b"));
    }
}
