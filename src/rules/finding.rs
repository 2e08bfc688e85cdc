//! What a rule reports, and how text from an object gets into it.

use std::fmt::{self, Display, Write};

use crate::contract::schema::Rule;
use crate::resource::{Fault, Field};

/// Past this many of one rule, findings are only counted.
const MOST_PER_RULE: usize = 100;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub field: String,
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

#[derive(Clone, Copy, Default)]
pub struct RuleSet(u64);

impl RuleSet {
    pub const fn of(mut rules: &[Rule]) -> Self {
        let mut bits = 0;
        while let [rule, rest @ ..] = rules {
            bits |= 1 << *rule as u32;
            rules = rest;
        }
        Self(bits)
    }

    pub fn matching(wanted: impl Fn(Rule) -> bool) -> Self {
        Self(Rule::ALL.iter().filter(|rule| wanted(**rule)).fold(0, |bits, rule| bits | 1 << *rule as u32))
    }

    pub fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u32 & 1 == 1
    }
}

/// Collects findings of the wanted rules. A rule asks `wants` before it does anything costly.
pub struct Findings {
    wanted: RuleSet,
    /// One list for each rule that has fired, in the order of the rule table.
    by_rule: Vec<(Rule, Vec<Finding>)>,
}

impl Findings {
    pub fn new(wanted: RuleSet) -> Self {
        Self { wanted, by_rule: Vec::new() }
    }

    pub fn wants(&self, rules: &[Rule]) -> bool {
        self.wanted.0 & RuleSet::of(rules).0 != 0
    }

    pub fn wanted(&self) -> RuleSet {
        self.wanted
    }

    pub fn add(&mut self, rule: Rule, field: impl Display, message: impl Display) {
        self.push(rule, &field, &message);
    }

    fn push(&mut self, rule: Rule, field: &dyn Display, message: &dyn Display) {
        if !self.wanted.has(rule) {
            return;
        }
        let finding = || Finding { rule, field: field.to_string(), message: message.to_string(), more: 0 };
        let at = self.by_rule.partition_point(|(known, _)| *known < rule);
        match self.by_rule.get_mut(at).filter(|(known, _)| *known == rule) {
            None => self.by_rule.insert(at, (rule, vec![finding()])),
            Some((_, list)) if list.len() < MOST_PER_RULE => list.push(finding()),
            Some((_, list)) => list.last_mut().into_iter().for_each(|last| last.more += 1),
        }
    }

    pub fn malformed(&mut self, fault: &Fault) {
        self.add(Rule::Malformed, Quoted(&fault.field), fault.problem);
    }

    /// In the order of the rule table, and within a rule in the order found.
    pub fn into_list(self) -> Vec<Finding> {
        self.by_rule.into_iter().flat_map(|(_, list)| list).collect()
    }
}

/// Text from an object: escaped to printable ASCII, and cut short.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 72;
        let mut written = 0;
        for character in self.0.chars() {
            if written >= LONGEST {
                return f.write_str("...");
            }
            if character == ' ' || character.is_ascii_graphic() {
                f.write_char(character)?;
                written += 1;
            } else {
                write!(f, "{}", character.escape_default())?;
                written += character.escape_default().len();
            }
        }
        Ok(())
    }
}

/// The field's path, never its value.
impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.section.name(), Quoted(&self.name))
    }
}

/// The UTC day of a Unix time. `{:#}` leaves out the dashes.
pub struct Date(pub i64);

impl Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let date = time::OffsetDateTime::from_unix_timestamp(self.0)
            .map_or(time::Date::MAX, time::OffsetDateTime::date);
        let dash = if f.alternate() { "" } else { "-" };
        write!(f, "{:04}{dash}{:02}{dash}{:02}", date.year().max(0), u8::from(date.month()), date.day())
    }
}
