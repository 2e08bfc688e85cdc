//! The `trusted` list that `init` writes, and the subjects that it leaves for a person to decide.

use std::collections::BTreeMap;

use pki_contract::internals::resource::is_subdomain;

use super::yaml::{Yaml, scalar};
use crate::reach::{Access, Getter, Reach, Way};

const UNDECIDED_SHOWN: usize = 12;

pub fn write(reach: &Reach, yaml: &mut Yaml) {
    let mut controllers = reach.common_access(&[]);
    controllers.retain(is_new_controller);
    let mut undecided = BTreeMap::new();
    for getter in reach.getters() {
        if controllers.binary_search_by(|each| each.subject.cmp(&getter.subject)).is_err() {
            undecided.entry(getter.subject.clone()).or_insert(getter);
        }
    }

    if !controllers.is_empty() {
        yaml.section(&["These ServiceAccounts read every Secret already. Remove any that should not."]);
        yaml.line("trusted:");
    }
    for Access { subject, through, .. } in &controllers {
        let binding = through.first().map_or("", String::as_str);
        yaml.commented(&format!("  - {}", scalar(subject.as_str())), binding);
    }
    write_undecided(undecided.into_values().collect(), yaml);
    if !reach.is_known() {
        yaml.section(&["The input has no bindings, so who can get a key is unknown, and nobody is trusted."]);
    }
}

/// A name with a `*` in it, which a binding may have, would be read back as a glob.
fn is_new_controller(access: &Access) -> bool {
    let account = access.subject.as_account();
    let is_exact = account.is_some_and(|(namespace, name)| is_subdomain(namespace) && is_subdomain(name));
    is_exact && access.way == Way::Read && !access.is_trusted
}

fn write_undecided(mut getters: Vec<Getter>, yaml: &mut Yaml) {
    if getters.is_empty() {
        return;
    }
    yaml.section(&[
        "These can get a guarded key too, and `check` reports them. Take the way away or, if it is meant,",
        "add the subject to that key's `readers` or to `trusted`.",
    ]);
    getters.sort_by_key(|getter| (getter.way, getter.subject.as_account().is_some()));
    for Getter { subject, way, binding, secret: (namespace, name), keys } in
        getters.iter().take(UNDECIDED_SHOWN)
    {
        let more = if *keys > 1 { format!(" and {} more", keys - 1) } else { String::new() };
        let (subject, way, place) = (subject.as_str(), way.word(), &binding.place);
        let opener = format!("{} {}", place.kind, place.full_name());
        yaml.commented("", &format!("- {subject}: {namespace}/{name}{more}, by `{way}` ({opener})"));
    }
    if getters.len() > UNDECIDED_SHOWN {
        yaml.commented("", &format!("and {} more; `who-can` lists them", getters.len() - UNDECIDED_SHOWN));
    }
}
