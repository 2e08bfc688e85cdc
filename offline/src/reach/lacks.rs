//! What the input lacks for a whole answer.

use std::collections::BTreeSet;

use pki_contract::internals::resource::Kind;
use pki_contract::internals::resource::workload::Workload;
use pki_contract::internals::rules::custody::key_reach::first_of;

use super::{Reach, secret};

const NAMED: usize = 3;

impl Reach<'_, '_> {
    /// Each in one sentence.
    pub fn lacks(&self) -> Vec<String> {
        let has = |kind: &Kind| self.index.manifests.has_kind(kind.group(), kind.name());
        if !self.is_known() && self.faults.is_empty() {
            return vec!["The input has no RoleBindings or ClusterRoleBindings; add them.".into()];
        }
        let mut lacks = Vec::new();
        for kind in [Kind::ClusterRoleBinding, Kind::RoleBinding].iter().filter(|kind| !has(kind)) {
            lacks.push(format!("The input has no {}s.", kind.name()));
        }
        if !Workload::KINDS.iter().any(has) {
            lacks.push("The input has no Pods or Pod templates, so who can enter one is unknown.".into());
        }
        if self.namespaces.is_empty() && self.transfers.select_by_label() {
            lacks.push(
                "The input has no Namespaces, so which of them a store selects by label is unknown.".into(),
            );
        }
        if self.namespaces.is_empty() {
            lacks.push("The input has no Namespaces, so who may run a privileged Pod is unknown.".into());
        }
        let roles = self.bindings.iter().map(|binding| self.bindings.roles.get(binding.role));
        let lists: [(&str, BTreeSet<String>); 4] = [
            (
                "Bound, but not in the input",
                self.bindings.dangling.iter().map(|each| each.role.clone()).collect(),
            ),
            (
                "Taken to be as Kubernetes ships them",
                roles.filter(|role| role.object.is_none()).map(|role| role.reference()).collect(),
            ),
            (
                "Taken to read another cluster",
                self.transfers.remote_stores().map(|store| store.place.reference()).collect(),
            ),
            ("Could not be read", self.faults.iter().map(|(object, _)| object.place.reference()).collect()),
        ];
        for (what, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
            lacks.push(format!("{what}: {}.", first_of(names, names.len(), NAMED)));
        }
        lacks
    }

    /// One sentence, if there are guarded Secrets that the input lacks.
    pub fn lacked_keys(&self) -> Option<String> {
        let absent = secret::guarded(self.index, &self.bindings).into_iter().filter(|key| key.is_absent);
        let names: Vec<_> = absent.map(|key| key.full_name()).collect();
        (!names.is_empty())
            .then(|| format!("Guarded, but not in the input: {}.", first_of(&names, names.len(), NAMED)))
    }
}
