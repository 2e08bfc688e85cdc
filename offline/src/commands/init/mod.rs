//! `init`: commented settings for the cluster at hand. They describe it and bless no leak in it.

mod custody;
mod presets;
mod trusted;
mod yaml;

use pki_contract::internals::resource::{Kind, is_subdomain};

use crate::index::{Backend, Index};
use crate::reach::Reach;
use crate::{Manifests, Policy};
use custody::Item;
use presets::Seen;
use yaml::{Yaml, list};

/// The text of a settings file.
pub fn init(manifests: &Manifests) -> Result<String, String> {
    let presets = presets::seen(manifests)?;
    let moved = presets.iter().flat_map(|preset| &preset.moved);
    let mut items: Vec<Item> = moved.map(|(item, namespace)| Item::moved(item, namespace)).collect();
    // The rest is read under what is known so far: the presets say which keys are CAs', and where.
    let known = Policy::new(beginning(&presets, &items).0.as_bytes())?;
    let index = Index::new(&known, manifests);
    items.extend(custody::of_shared(&index));

    let mut yaml = beginning(&presets, &items);
    limits(&index, &mut yaml);
    trusted::write(&Reach::new(&index), &mut yaml);
    if !index.malformed.is_empty() {
        let count = index.malformed.len();
        yaml.section(&[&format!(
            "Malformed Secrets and Certificates were left out ({count}). `check` says why."
        )]);
    }
    Policy::new(yaml.0.as_bytes()).map_err(|error| format!("the settings came out invalid: {error}"))?;
    Ok(yaml.0)
}

fn beginning(presets: &[Seen], items: &[Item]) -> Yaml {
    let mut yaml = Yaml::default();
    yaml.section(&[
        "Written by `pki-contract init`. Read it, then run `pki-contract check --settings` with it.",
    ]);
    yaml.section(&["Nothing is denied while this is here. Remove it once `check` is clean."]);
    yaml.line("warnOnly: true");

    yaml.section(&["The platforms and add-ons in use, each with an object that shows it."]);
    yaml.line(if presets.is_empty() { "presets: []" } else { "presets:" });
    for Seen { name, witness, namespaces, .. } in presets {
        let line = match namespaces.is_empty() {
            true => format!("  - {name}"),
            false => format!("  - {{name: {name}, namespaces: {}}}", list(namespaces)),
        };
        yaml.commented(&line, &format!("{} {}", witness.place.kind, witness.place.full_name()));
    }

    if !items.is_empty() {
        yaml.section(&[
            "Keys under guard. Each may lie only in the Secrets named here. Unless it has `readers`, only",
            "the ServiceAccounts of its namespace may get it. `publicKeys` are hashes of public keys.",
        ]);
        yaml.line("custody:");
        for item in items {
            item.write(&mut yaml);
        }
    }
    yaml
}

fn limits(index: &Index, yaml: &mut Yaml) {
    let of_cas = index.issuers.all().filter(|issuer| matches!(issuer.backend, Backend::Ca(_)));
    let shared = of_cas.map(|issuer| issuer.object).filter(|object| object.kind == Some(Kind::ClusterIssuer));
    let names: Vec<_> = shared.map(|object| &object.place.name).filter(|name| is_subdomain(name)).collect();
    if names.is_empty() {
        return;
    }
    yaml.section(&[
        "Any namespace may use a ClusterIssuer. Outside the CA's home, none may ask it for a CA or for",
        "the names of another namespace's Services. Add `dnsNames` to limit other names.",
    ]);
    yaml.line("certificates:");
    let outside = list(["*", &format!("!{}", index.issuers.cluster_namespace)]);
    for name in names {
        let issuers = list([format!("ClusterIssuer/{name}")]);
        yaml.line(&format!("  - match: {{issuers: {issuers}, namespaces: {outside}}}"));
        yaml.line("    allow: {isCA: false, serviceNamespaces: [\"{namespace}\"]}");
    }
}
