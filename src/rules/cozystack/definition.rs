//! The ApplicationDefinition, whose `spec.secrets` tells the lineage webhook what to expose.

use crate::resource::{Items, Nullable, Pairs, Requirement, Str, views};

/// Text longer than this names no Secret.
const LONGEST_NAME: usize = 253;

views! {
    pub struct Definition<'a> {
        pub application: Nullable<Application<'a>>,
        pub release: Nullable<Release<'a>>,
        pub secrets: Nullable<Secrets<'a>>,
    }
    pub struct Application<'a> { pub kind: Str<'a> }
    pub struct Release<'a> { pub prefix: Str<'a> }
    pub struct Secrets<'a> {
        pub exclude: Items<Item<'a>>,
        pub include: Items<Item<'a>>,
    }
    /// A label selector and names, which must both fit.
    pub struct Item<'a> {
        pub match_labels: Pairs<'a>,
        match_expressions: Items<Requirement<'a>>,
        pub resource_names: Option<Vec<Str<'a>>>,
    }
}

/// What the webhook fills into a template.
pub struct Fields<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
}

impl Fields<'_> {
    /// An action that is more than one of the three fields becomes `unknown`, if that is given.
    pub fn render(&self, template: &str, unknown: Option<&str>) -> Option<String> {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, tail)) = rest.split_once("{{").filter(|_| text.len() <= LONGEST_NAME) {
            let (action, after) = tail.split_once("}}")?;
            text += if action.starts_with('-') { before.trim_end() } else { before };
            text += match action.trim_matches('-').trim().trim_start_matches('$') {
                ".name" => self.name,
                ".kind" => self.kind,
                ".namespace" => self.namespace,
                _ => unknown?,
            };
            rest = if action.ends_with('-') { after.trim_start() } else { after };
        }
        Some(text + rest)
    }
}

impl Item<'_> {
    pub fn has_selector(&self) -> bool {
        !(self.match_labels.is_empty() && self.match_expressions.is_empty())
    }

    pub fn names(&self) -> &[Str<'_>] {
        self.resource_names.as_deref().unwrap_or_default()
    }

    /// `None` where it rests on a template that only Go can run. An empty list of names selects nothing.
    pub fn selects(&self, name: &str, labels: &Pairs, fields: &Fields) -> Option<bool> {
        if !(labels.includes(&self.match_labels)
            && self.match_expressions.iter().all(|each| each.holds(labels)))
        {
            return Some(false);
        }
        let Some(templates) = &self.resource_names else { return Some(true) };
        any(templates.iter().map(|template| Some(fields.render(template, None)? == name)))
    }
}

/// Three-valued or.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all_known = Some(false);
    for answer in answers {
        if answer == Some(true) {
            return answer;
        }
        all_known = all_known.and(answer);
    }
    all_known
}

impl Definition<'_> {
    pub fn includes(&self, name: &str, labels: &Pairs, fields: &Fields) -> Option<bool> {
        any(self.secrets.include.iter().map(|item| item.selects(name, labels, fields)))
    }

    pub fn excludes(&self, name: &str, labels: &Pairs, fields: &Fields) -> bool {
        self.secrets.exclude.iter().any(|item| item.selects(name, labels, fields) == Some(true))
    }

    /// As a template gets it.
    pub fn kind(&self) -> String {
        self.application.kind.chars().take(LONGEST_NAME).collect::<String>().to_ascii_lowercase()
    }
}
