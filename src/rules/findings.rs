//! What the rules report.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::contract::schema::Date;
use crate::resource::FieldPath;

/// Past this many of one rule, findings are only counted.
const MOST_PER_RULE: usize = 100;

/// What a finding is about. Where a field is an item of a list, this tells one item from another, so
/// that a baseline need go by neither its position nor the message.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default)]
pub struct About {
    /// Who gets something, spelled as in the settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// A key, as `publicKeys` spells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin: Option<String>,
    /// A host, a Secret or another name, as the message quotes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A second object, as `Kind/NAMESPACE/NAME` or `Kind/NAME`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The guarded Secrets that are within reach, each as `NAMESPACE/NAME`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>"))]
    pub keys: Vec<String>,
}

impl About {
    pub fn pin(pin: impl Display) -> Self {
        Self { pin: Some(pin.to_string()), ..Self::default() }
    }

    /// Text from an object comes through `Quoted` or `QuotedName`, as it does for a message.
    pub fn name(name: impl Display) -> Self {
        Self { name: Some(name.to_string()), ..Self::default() }
    }

    pub fn object(reference: impl Display) -> Self {
        Self { object: Some(reference.to_string()), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    /// The rule's name.
    pub rule: &'static str,
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub field: FieldPath,
    /// What is wrong; what to do.
    pub message: String,
    #[serde(skip_serializing_if = "About::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<About>", optional))]
    pub about: About,
    /// The day on which a forecast comes true, as `YYYY-MM-DD`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub date: Option<String>,
    /// False if it rests on something that cannot be seen.
    pub certain: bool,
    /// It never denies, whatever its rule's action.
    #[serde(skip)]
    pub only_warns: bool,
    /// How many more of this rule were counted after it and not kept.
    #[serde(skip)]
    pub more: usize,
}

impl Finding {
    pub(super) fn new(rule: &'static str, field: FieldPath, message: String) -> Self {
        Self {
            rule,
            field,
            message,
            about: About::default(),
            date: None,
            certain: true,
            only_warns: false,
            more: 0,
        }
    }

    pub fn about(self, about: About) -> Self {
        Self { about, ..self }
    }

    /// `time` is Unix time.
    pub fn dated(self, time: i64) -> Self {
        Self { date: Some(Date(time).to_string()), ..self }
    }

    pub fn uncertain(self) -> Self {
        Self { certain: false, ..self }
    }

    pub fn only_warns(self) -> Self {
        Self { only_warns: true, ..self }
    }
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
    pub fn push(&mut self, finding: Finding) {
        self.add(finding.rule, FieldPath::default(), &|_| finding.clone());
    }

    /// One that is only counted is never worded.
    pub(super) fn add(&mut self, rule: &'static str, field: FieldPath, make: &dyn Fn(FieldPath) -> Finding) {
        let finding = || make(field);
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
            findings.push(Finding::new(rule, "data".into(), "wrong".into()));
        }
        let list = findings.into_list();
        assert_eq!((list.len(), list[99].more, list[100].rule), (101, 30, "b"));
    }
}
