//! Whom `init` trusts, and whom it leaves for a person to decide.

use std::collections::BTreeMap;

use pki_contract::internals::contract::glob;
use pki_contract::internals::resource::is_subdomain;
use serde::Serialize;

use super::known::{AddOn, Known};
use super::presets::PresetInUse;
use crate::reach::{Access, Reach, Subject, Way};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trust {
    /// Without any binding in the input, who can get a key is unknown.
    pub lacks_bindings: bool,
    /// By add-on, then account.
    pub controllers: Vec<Controller>,
    /// Other ServiceAccounts that read every Secret.
    pub unknown_accounts: Vec<Undecided>,
    /// Whoever else can get a guarded key, by the most direct way first.
    pub others: Vec<Undecided>,
}

/// An account that can get every Secret, as its add-on's own install lets it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Controller {
    pub subject: Subject,
    pub add_on: String,
    /// How to narrow it, if it faces the network.
    pub narrowing: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Undecided {
    pub subject: Subject,
    pub way: Way,
    /// The object that opens the way.
    pub through: String,
    /// The add-on whose controller has this name, in another namespace.
    pub namesake: Option<String>,
}

impl Trust {
    pub(super) fn of(known: &Known, presets: &[PresetInUse], reach: &Reach) -> Self {
        let is_in_use = |name: &String| presets.iter().any(|preset| preset.name == name);
        let add_ons: Vec<_> =
            known.add_ons.iter().filter(|add_on| add_on.only_with.as_ref().is_none_or(is_in_use)).collect();
        let mut trust = Self { lacks_bindings: !reach.is_known(), ..Self::default() };
        let mut others = BTreeMap::new();
        for outsider in reach.outsiders() {
            let way = (outsider.way, outsider.object.place.reference());
            let best = others.entry(outsider.subject).or_insert_with(|| way.clone());
            *best = way.min(best.clone());
        }

        let mut everywhere = reach.common_access(&[]);
        everywhere
            .retain(|access| !access.is_trusted && is_exact(&access.subject) && could_be_installed(access));
        everywhere.dedup_by(|later, first| later.subject == first.subject);
        for Access { subject, way, through, .. } in everywhere {
            let Some((namespace, name)) = subject.as_account() else { continue };
            let mut namesakes = add_ons.iter().filter(|add_on| fits(&add_on.accounts, name));
            if let Some(add_on) = namesakes.clone().find(|add_on| fits(&add_on.namespaces, namespace)) {
                let narrowing = narrowing(add_on, name);
                others.remove(&subject);
                trust.controllers.push(Controller { subject, add_on: add_on.name.clone(), narrowing });
            } else if way == Way::Read {
                let namesake = namesakes.next().map(|add_on| add_on.name.clone());
                let through = through.into_iter().next().unwrap_or_default();
                others.remove(&subject);
                trust.unknown_accounts.push(Undecided { subject, way, through, namesake });
            }
        }
        trust.controllers.sort_by_cached_key(|controller| controller.add_on.to_lowercase());
        trust.others = others
            .into_iter()
            .map(|(subject, (way, through))| Undecided { subject, way, through, namesake: None })
            .collect();
        trust.others.sort_by_key(|other| (other.way, other.subject.as_account().is_some()));
        trust
    }
}

/// An install gives its account every Secret outright, or rights in its own namespace that lead there. A
/// grant in another namespace is somebody else's doing, even if it leads on to another controller.
fn could_be_installed(access: &Access) -> bool {
    let at_home = format!("RoleBinding/{}/", access.subject.namespace().unwrap_or_default());
    let starts_at_home = access.through.first().is_some_and(|first| first.starts_with(&at_home));
    matches!(access.way, Way::Read | Way::Workload | Way::Exec | Way::Grant | Way::Node)
        || matches!(access.way, Way::Become | Way::Deputy) && starts_at_home
}

fn fits(globs: &[String], name: &str) -> bool {
    globs.iter().any(|each| glob::fits(each, name))
}

fn narrowing(add_on: &AddOn, account: &str) -> Option<String> {
    add_on.faces_network.iter().find(|(name, _)| glob::fits(name, account)).map(|(_, advice)| advice.clone())
}

/// A binding may name an account with a `*` in it, which the settings would read as a glob.
pub(super) fn is_exact(subject: &Subject) -> bool {
    subject.namespace().is_some_and(is_subdomain)
        && subject.as_account().is_none_or(|(_, name)| is_subdomain(name))
}
