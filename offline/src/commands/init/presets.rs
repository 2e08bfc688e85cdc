//! Which presets fit the input.

use std::collections::BTreeSet;

use pki_contract::internals::contract::glob;
use pki_contract::internals::contract::presets::PRESETS;
use pki_contract::internals::contract::schema::Settings;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Kind, Resource, is_subdomain};
use pki_contract::internals::rules::Case;
use pki_contract::internals::rules::core::copies;
use rayon::prelude::*;
use serde::Serialize;

use super::custody::CustodyItem;
use super::known::{Known, Sign};
use crate::input::json::Map;
use crate::{Document, Manifests, Object, Policy};

/// Past this many, an add-on is one that each team runs for itself, and its CAs are theirs.
const MOST_INSTALLATIONS: usize = 3;
/// Past this many, namespaces are written as globs.
const MOST_NAMESPACES: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PresetInUse {
    pub name: &'static str,
    /// The kind and name of an object that shows it to be in use.
    pub shown_by: String,
    /// Where it holds. Empty for everywhere.
    pub namespaces: Vec<String>,
    /// The first engine with a matching entry wins, so platforms come before the add-ons that they run.
    pub is_platform: bool,
}

/// The presets, and their `custody` items whose Secrets lie in another namespace than they expect.
pub(super) fn in_use(
    known: &Known,
    manifests: &Manifests,
) -> Result<(Vec<PresetInUse>, Vec<CustodyItem>), String> {
    let alone = PRESETS.iter().map(|(name, _)| Policy::new(format!("presets: [{name}]").as_bytes()));
    let alone = alone.collect::<Result<Vec<_>, _>>()?;
    let secrets = manifests.documents.par_iter().filter(|document| document.kind == Kind::Secret);
    let matched: Vec<_> = secrets.map(|secret| (&**secret, presets_of(secret, &alone))).collect();

    let (mut presets, mut custody) = (Vec::new(), Vec::new());
    for (name, terms) in PRESETS {
        let row = known.presets.iter().find(|row| row.name == *name);
        let signs = row.map_or(&[][..], |row| &row.signs);
        let (mut shown_by, mut namespaces) = (Vec::new(), BTreeSet::new());
        for object in manifests.objects.iter().map(|object| &**object) {
            let sign = signs.iter().find(|sign| sign.fits(object));
            match sign.and_then(|sign| sign.namespace(object)) {
                Some(namespace) if !is_subdomain(&namespace) => continue,
                namespace => namespaces.extend(namespace),
            }
            if sign.is_some() || has_kind_of(terms, object) {
                shown_by.push(object);
            }
        }
        let secrets: Vec<&Object> =
            matched.iter().filter(|(_, names)| names.contains(name)).map(|(secret, _)| *secret).collect();
        if shown_by.is_empty() && signs.iter().all(|sign| sign.holds_in.is_none()) {
            shown_by.clone_from(&secrets);
        }
        let places = shown_by.into_iter().map(|object| &object.place);
        if let Some(place) = places.min_by_key(|place| (&place.kind, &place.namespace, &place.name)) {
            presets.push(PresetInUse {
                name,
                shown_by: format!("{} {}", place.kind, place.full_name()),
                namespaces: as_few_globs(namespaces),
                is_platform: row.is_some_and(|row| row.is_platform),
            });
            custody.extend(moved(name, terms, &secrets));
        }
    }
    presets.sort_by_key(|preset| !preset.is_platform);
    Ok((presets, custody))
}

impl Sign {
    fn fits(&self, object: &Object) -> bool {
        let has_label = |prefix: &String| {
            let labels = || Map::parse(&object.json).unwrap_or_default().map("metadata").map("labels");
            object.json.contains(prefix) && labels().0.iter().any(|label| label.name().starts_with(prefix))
        };
        self.group.as_ref().is_none_or(|group| group == object.group())
            && self.kind.as_ref().is_none_or(|kind| *kind == object.place.kind)
            && self.name.as_ref().is_none_or(|name| glob::fits(name, &object.place.name))
            && self.label_prefix.as_ref().is_none_or(has_label)
    }

    /// An object's name may have dots, and a namespace's may not.
    fn namespace(&self, object: &Object) -> Option<String> {
        let (template, place) = (self.holds_in.as_ref()?, &object.place);
        Some(
            template
                .replace("{namespace}", &place.namespace)
                .replace("{name}", &place.name.replace('.', "-")),
        )
    }
}

/// The presets that this Secret is a sign of.
fn presets_of(secret: &Document, alone: &[Policy]) -> Vec<&'static str> {
    let budget = Budget::offline();
    let Ok(resource) = Resource::parse(Kind::Secret, &secret.json, &secret.place.namespace, &budget) else {
        return Vec::new();
    };
    let is_sign = |policy: &Policy, terms: &Settings| {
        let case = Case::new(policy.context(0), &resource);
        // A platform with kinds of its own is known by those, since its entries have common names.
        case.entry().is_some() && terms.kinds.is_empty()
            || copies::marks(&case).next().is_some()
            || copies::opt_ins(&case).next().is_some()
    };
    let presets = alone.iter().zip(PRESETS);
    presets.filter(|(policy, (_, terms))| is_sign(policy, terms)).map(|(_, (name, _))| *name).collect()
}

fn has_kind_of(terms: &Settings, object: &Object) -> bool {
    object.kind.is_some_and(|kind| terms.kinds.iter().any(|listed| &**listed == kind.name()))
}

/// Many namespaces with a common first word become one glob, which also covers those yet to come.
fn as_few_globs(namespaces: BTreeSet<String>) -> Vec<String> {
    let glob = |name: &String| name.split_once('-').map_or(name.clone(), |(word, _)| format!("{word}-*"));
    let all =
        if namespaces.len() > MOST_NAMESPACES { namespaces.iter().map(glob).collect() } else { namespaces };
    all.into_iter().collect()
}

fn moved(preset: &'static str, terms: &Settings, secrets: &[&Object]) -> Vec<CustodyItem> {
    let mut moved = Vec::new();
    for item in terms.custody.iter() {
        let named = secrets.iter().filter(|secret| item.names.admits(&secret.place.name));
        let (at_home, away): (Vec<&&Object>, Vec<_>) = named.partition(|secret| {
            terms.custody.iter().any(|any| any.is_home(&secret.place.namespace, &secret.place.name))
        });
        let namespaces: BTreeSet<&str> = away.iter().map(|secret| &*secret.place.namespace).collect();
        // Beside one that is in its usual place, another of its name is a copy.
        let is_as_expected = at_home.iter().any(|secret| {
            item.namespaces.admits(&secret.place.namespace)
                || away.iter().all(|other| other.place.name == secret.place.name)
        });
        if !is_as_expected && namespaces.len() <= MOST_INSTALLATIONS {
            let namespaces = namespaces.into_iter().filter(|name| is_subdomain(name));
            moved.extend(namespaces.map(|namespace| CustodyItem::moved(preset, item, namespace)));
        }
    }
    moved
}
