//! Which presets fit the input.

use std::collections::BTreeSet;

use pki_contract::internals::contract::presets::PRESETS;
use pki_contract::internals::contract::schema::{Custody, Settings};
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Kind, Resource, is_subdomain};
use pki_contract::internals::rules::Case;
use pki_contract::internals::rules::core::copies;
use rayon::prelude::*;

use crate::input::json::Map;
use crate::{Document, Manifests, Object, Policy};

/// Past this many, an add-on is one that each team runs for itself, and its CAs are theirs.
const MOST_INSTALLATIONS: usize = 3;

pub struct Seen<'a> {
    pub name: &'static str,
    /// An object that shows it to be in use.
    pub witness: &'a Object,
    /// Where it holds. Empty for everywhere.
    pub namespaces: Vec<String>,
    /// Its `custody` items whose Secrets lie in another namespace than the preset expects.
    pub moved: Vec<(&'static Custody, &'a str)>,
}

/// The first engine with a matching entry wins, so platforms come before the add-ons that they run.
pub fn seen(manifests: &Manifests) -> Result<Vec<Seen<'_>>, String> {
    let alone = PRESETS.iter().map(|(name, _)| Policy::new(format!("presets: [{name}]").as_bytes()));
    let alone = alone.collect::<Result<Vec<_>, _>>()?;
    let secrets = manifests.documents.par_iter().filter(|document| document.kind == Kind::Secret);
    let signs: Vec<_> = secrets.map(|secret| (&**secret, signs(secret, &alone))).collect();

    let mut seen = Vec::new();
    for (at, (name, terms)) in PRESETS.iter().enumerate() {
        let secrets: Vec<&Object> =
            signs.iter().filter(|(_, presets)| presets.contains(&at)).map(|(secret, _)| *secret).collect();
        let mut objects = manifests.objects.iter().map(|object| &**object);
        let (witness, namespaces) = match *name {
            "hypershift" => hosted_control_planes(manifests),
            "cozystack" => {
                (objects.find(|object| has_kind_of(terms, object) || has_cozystack_label(object)), Vec::new())
            }
            "cert-manager" => (objects.find(|object| object.group() == "cert-manager.io"), Vec::new()),
            _ => (objects.find(|object| has_kind_of(terms, object)), Vec::new()),
        };
        // HyperShift's entries go by names as common as `root-ca`, which prove nothing.
        let secret = secrets.first().copied().filter(|_| *name != "hypershift");
        if let Some(witness) = witness.or(secret) {
            seen.push(Seen { name, witness, namespaces, moved: moved(terms, &secrets) });
        }
    }
    seen.sort_by_key(|preset| !matches!(preset.name, "cozystack" | "hypershift"));
    Ok(seen)
}

/// The positions of the presets that this Secret is a sign of.
fn signs(secret: &Document, alone: &[Policy]) -> Vec<usize> {
    let budget = Budget::default();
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
    let presets = alone.iter().zip(PRESETS).enumerate();
    presets.filter(|(_, (policy, (_, terms)))| is_sign(policy, terms)).map(|(at, _)| at).collect()
}

fn has_kind_of(terms: &Settings, object: &Object) -> bool {
    object.kind.is_some_and(|kind| terms.kinds.iter().any(|listed| &**listed == kind.name()))
}

fn has_cozystack_label(object: &Object) -> bool {
    const PREFIX: &str = "internal.cozystack.io/";
    object.json.contains(PREFIX) && labels(object).0.iter().any(|label| label.name().starts_with(PREFIX))
}

fn labels(object: &Object) -> Map<'_> {
    Map::parse(&object.json).unwrap_or_default().map("metadata").map("labels")
}

/// A witness, and the namespaces of the control planes.
fn hosted_control_planes(manifests: &Manifests) -> (Option<&Object>, Vec<String>) {
    const GROUP: &str = "hypershift.openshift.io";
    let (mut witness, mut namespaces) = (None, BTreeSet::new());
    for object in &manifests.objects {
        let place = &object.place;
        let namespace = if object.is(GROUP, "HostedControlPlane") {
            place.namespace.clone()
        } else if object.is(GROUP, "HostedCluster") {
            format!("{}-{}", place.namespace, place.name.replace('.', "-"))
        } else if object.kind == Some(Kind::Namespace)
            && labels(object).has(&format!("{GROUP}/hosted-control-plane"))
        {
            place.name.clone()
        } else {
            continue;
        };
        if is_subdomain(&namespace) {
            witness = witness.or(Some(&**object));
            namespaces.insert(namespace);
        }
    }
    (witness, as_few_globs(namespaces))
}

/// Many namespaces with a common first word become one glob, which also covers those yet to come.
fn as_few_globs(namespaces: BTreeSet<String>) -> Vec<String> {
    let glob = |name: &String| name.split_once('-').map_or(name.clone(), |(word, _)| format!("{word}-*"));
    let all = if namespaces.len() > 8 { namespaces.iter().map(glob).collect() } else { namespaces };
    all.into_iter().collect()
}

fn moved<'a>(terms: &'static Settings, secrets: &[&'a Object]) -> Vec<(&'static Custody, &'a str)> {
    let mut moved = Vec::new();
    for item in terms.custody.iter() {
        let named = secrets.iter().filter(|secret| item.names.admits(&secret.place.name));
        let namespaces: BTreeSet<&str> = named.map(|secret| &*secret.place.namespace).collect();
        // With one in the expected namespace, any other is a copy.
        let is_as_expected = namespaces.iter().any(|namespace| item.namespaces.admits(namespace));
        if !is_as_expected && namespaces.len() <= MOST_INSTALLATIONS {
            moved.extend(namespaces.into_iter().filter(|name| is_subdomain(name)).map(|name| (item, name)));
        }
    }
    moved
}
