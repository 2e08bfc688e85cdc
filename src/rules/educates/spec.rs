//! The rules of a SecretCopier or a SecretExporter, and what a SecretImporter accepts.
//! An answer is `None` where the budget ran out.

use super::fnmatch;
use crate::material::{Budget, Work};
use crate::resource::{Items, LabelSelector, Nullable, Owner, Requirement, Resource, Str, views};

views! {
    pub struct Rules<'a> { pub rules: Items<CopyRule<'a>> }
    pub struct CopyRule<'a> {
        pub source_secret: Nullable<Reference<'a>>,
        pub target_secret: Nullable<Reference<'a>>,
        pub target_namespaces: Nullable<Namespaces<'a>>,
        pub copy_authorization: Nullable<Authorization<'a>>,
    }
    pub struct Importer<'a> {
        pub source_secret: Nullable<Reference<'a>>,
        pub source_namespaces: Nullable<Namespaces<'a>>,
        pub copy_authorization: Nullable<Authorization<'a>>,
    }
    pub struct Reference<'a> { pub name: Option<Str<'a>>, pub namespace: Str<'a> }
    pub struct Authorization<'a> { pub shared_secret: Option<Str<'a>> }
    pub struct Namespaces<'a> {
        name_selector: Nullable<ByName<'a>>,
        uid_selector: Nullable<ByUid<'a>>,
        owner_selector: Nullable<ByOwner<'a>>,
        label_selector: Nullable<LabelSelector<'a>>,
    }
    struct ByName<'a> { match_names: Option<Vec<Str<'a>>> }
    struct ByUid<'a> { #[serde(rename = "matchUIDs")] match_uids: Items<Str<'a>> }
    struct ByOwner<'a> { match_owners: Items<Owner<'a>> }
}

/// With exclusions alone, every other name fits.
fn names_admit(globs: &[Str], name: &str, budget: &Budget) -> Option<bool> {
    let mut is_included = globs.iter().all(|glob| glob.starts_with('!'));
    for glob in globs {
        match glob.strip_prefix('!') {
            Some(excluded) if fnmatch::fits(excluded, name, budget)? => return Some(false),
            None if !is_included => is_included = fnmatch::fits(glob, name, budget)?,
            _ => {}
        }
    }
    Some(is_included)
}

impl Namespaces<'_> {
    /// Educates passes over a set with no values.
    fn requirements(&self) -> impl Iterator<Item = &Requirement<'_>> {
        let all = self.label_selector.match_expressions.iter();
        all.filter(|each| !(matches!(&*each.operator, "In" | "NotIn") && each.values.is_empty()))
    }

    /// It asks for more than a namespace's name.
    pub fn needs_object(&self) -> bool {
        !(self.uid_selector.match_uids.is_empty()
            && self.owner_selector.match_owners.is_empty()
            && self.label_selector.match_labels.is_empty()
            && self.requirements().next().is_none())
    }

    pub fn admits_target(&self, name: &str, budget: &Budget) -> Option<bool> {
        match &self.name_selector.match_names {
            Some(globs) => names_admit(globs, name, budget),
            None => Some(!name.starts_with("kube-")),
        }
    }

    pub fn admits_source(&self, name: &str, budget: &Budget) -> Option<bool> {
        names_admit(self.name_selector.match_names.as_deref().unwrap_or_default(), name, budget)
    }

    pub fn admits_object(&self, namespace: &Resource) -> Option<bool> {
        /// Steps to compare two owners.
        const COMPARISON: usize = 8;
        let (uids, owners, meta) =
            (&self.uid_selector.match_uids, &self.owner_selector.match_owners, &namespace.meta);
        let pairs = owners.len().saturating_mul(meta.owner_references.len());
        if !namespace.budget.spend(Work::Matching, pairs.saturating_mul(COMPARISON)) {
            return None;
        }
        let same = |a: &Owner, b: &Owner| {
            (&a.uid, &a.name, &a.kind, &a.api_version) == (&b.uid, &b.name, &b.kind, &b.api_version)
        };
        let is_owned =
            || owners.iter().any(|wanted| meta.owner_references.iter().any(|owner| same(wanted, owner)));
        Some(
            (uids.is_empty() || uids.contains(&meta.uid))
                && (owners.is_empty() || is_owned())
                && meta.labels.includes(&self.label_selector.match_labels)
                && self.requirements().all(|requirement| requirement.holds(&meta.labels)),
        )
    }

    /// Leaving out `kube-*` is the default, and no narrowing.
    pub fn reaches_everywhere(&self) -> bool {
        let globs = self.name_selector.match_names.as_deref().unwrap_or_default();
        let mut included = globs.iter().filter(|glob| !glob.starts_with('!')).peekable();
        let is_all = |glob: &Str| glob.contains('*') && matches!(glob.trim_matches('*'), "" | "?");
        !self.needs_object()
            && (included.peek().is_none() || included.any(is_all))
            && globs.iter().all(|glob| !glob.starts_with('!') || glob.starts_with("!kube-"))
    }
}
