//! Which keys are under guard, and who may have them.

use super::schema::{Custody, Globs, Text};
use super::{Contract, glob};
use crate::resource::rbac::Subject;
use crate::resource::{FieldPath, is_subdomain};

/// Who runs the cluster, and so has every key already. kubeadm's group is here because it took the
/// place of `system:masters` in the certificates of the administrator and of the API server.
pub const CONTROL_PLANE: &[&str] = &[
    "Group/system:masters",
    "Group/system:nodes",
    "Group/system:serviceaccounts:kube-system",
    "Group/kubeadm:cluster-admins",
    "ServiceAccount/kube-system/*",
    "User/system:apiserver",
    "User/system:cloud-controller-manager",
    "User/system:kube-apiserver",
    "User/system:kube-controller-manager",
    "User/system:kube-proxy",
    "User/system:kube-scheduler",
    "User/system:node:*",
    "User/kube-apiserver-kubelet-client",
];

const DEFAULT_PUBLIC_FIELDS: &str = "*.crt";

impl Custody {
    /// Whether the Secret of this name is one of the key's own.
    pub fn is_home(&self, namespace: &str, name: &str) -> bool {
        self.names.admits(name) && self.namespaces.admits(namespace)
    }
}

impl Globs {
    /// The globs that are no exclusions.
    pub fn included(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|glob| &**glob).filter(|glob| !glob.starts_with('!'))
    }
}

/// The terms that one Secret is guarded under. Where several items name it their lists add up, so that
/// settings can add a reader to a preset's key. A default holds only if none of them gives the list.
pub struct CustodyTerms<'a> {
    namespace: &'a str,
    items: Vec<&'a Custody>,
}

impl<'a> CustodyTerms<'a> {
    /// For a key that no item names.
    pub fn by_default(namespace: &'a str) -> Self {
        Self { namespace, items: Vec::new() }
    }

    pub(super) fn among(
        items: impl Iterator<Item = &'a Custody>,
        namespace: &'a str,
        name: &str,
    ) -> Option<Self> {
        let items: Vec<_> = items.filter(|item| item.is_home(namespace, name)).collect();
        (!items.is_empty()).then_some(Self { namespace, items })
    }

    /// What the first item calls the key.
    pub fn name(&self) -> Option<&'a str> {
        self.items.first().map(|item| &*item.name)
    }

    pub fn has_reader(&self, subject: &Subject) -> bool {
        let mut lists = self.items.iter().filter_map(|item| item.readers.as_deref()).peekable();
        match lists.peek() {
            Some(_) => lists.any(|readers| is_listed(readers, subject)),
            None => subject.namespace() == Some(self.namespace),
        }
    }

    pub fn is_public(&self, field: &str) -> bool {
        let fits = |glob: &str| glob::fits(glob, field);
        let mut lists = self.items.iter().filter_map(|item| item.public_fields.as_deref()).peekable();
        match lists.peek() {
            Some(_) => lists.any(|fields| glob::any_fits(fields, fits)),
            None => fits(DEFAULT_PUBLIC_FIELDS),
        }
    }

    /// How many globs a question to it may try.
    pub fn size(&self) -> usize {
        let lists = self.items.iter().flat_map(|item| [&item.readers, &item.public_fields]);
        lists.map(|list| list.as_ref().map_or(1, |globs| globs.len())).sum()
    }
}

impl Contract {
    /// The items that have a home in the namespace.
    pub fn custody_in<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a Custody> {
        self.all(namespace, |terms| &terms.custody).filter(move |item| item.namespaces.admits(namespace))
    }

    /// Absent if no item names the Secret.
    pub fn custody_of<'a>(&'a self, namespace: &'a str, name: &str) -> Option<CustodyTerms<'a>> {
        CustodyTerms::among(self.all(namespace, |terms| &terms.custody), namespace, name)
    }

    /// The globs of the user's `custody` items that no Secret can ever fit, each with what is wrong. The module
    /// loads them all the same, since settings that it refuses keep policy-server from starting.
    pub fn idle_custody_globs(&self) -> Vec<(FieldPath, &'static str)> {
        const NAMESPACE: &str =
            "fits no namespace, so it guards nothing; use lower-case letters, digits and `-`";
        const NAME: &str = "fits no Secret's name, so it guards nothing; use lower-case letters, digits, `-` and \
            `.`, and give the namespace under namespaces";
        const EXCLUDED: &str = "is taken back by an exclusion, so it guards nothing; drop one of the two";
        let mut idle = Vec::new();
        for (at, item) in self.settings.custody.iter().enumerate() {
            for (list, globs, may_have_dots, problem) in
                [("namespaces", &item.namespaces, false, NAMESPACE), ("names", &item.names, true, NAME)]
            {
                for (number, glob) in globs.0.iter().enumerate().filter(|(_, glob)| !glob.starts_with('!')) {
                    let can_fit =
                        is_subdomain(&glob.replace('*', "x")) && (may_have_dots || !glob.contains('.'));
                    // Read as a name, a glob is fitted by every exclusion that is at least as wide.
                    if !can_fit || !globs.admits(glob) {
                        let path = FieldPath::new("custody").index(at).then(list).index(number);
                        idle.push((path, if can_fit { EXCLUDED } else { problem }));
                    }
                }
            }
        }
        idle
    }

    /// Whether the subject may reach any key.
    pub fn trusts(&self, subject: &Subject) -> bool {
        is_control_plane(subject) || self.sources("").any(|source| is_listed(&source.terms.trusted, subject))
    }
}

pub fn is_control_plane(subject: &Subject) -> bool {
    CONTROL_PLANE.iter().any(|known| glob::fits(known, subject.as_str()))
}

fn is_listed(globs: &[Text], subject: &Subject) -> bool {
    glob::any_fits(globs, |glob| names(glob, subject))
        || subject.as_accounts_group().is_some_and(|namespace| lists_every_account(globs, namespace))
}

/// A ServiceAccount also goes by its user name and by its namespace's group. Those count only where the
/// glob spells them out, or `User/*` would take in every ServiceAccount.
fn names(glob: &str, subject: &Subject) -> bool {
    if let Some((namespace, name)) = subject.as_account() {
        if let Some(user) = glob.strip_prefix("User/system:serviceaccount:") {
            return glob::fits(user, &[namespace, ":", name].concat());
        }
        if let Some(namespaces) = glob.strip_prefix("Group/system:serviceaccounts:") {
            return glob::fits(namespaces, namespace);
        }
    }
    glob::fits(glob, subject.as_str())
}

/// Only a star fits the name `*`. Any exclusion may leave an account out.
fn lists_every_account(globs: &[Text], namespace: &str) -> bool {
    let any_account = Subject::account(namespace, "*");
    !globs.iter().any(|glob| glob.starts_with('!')) && globs.iter().any(|glob| names(glob, &any_account))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_that_can_fit_nothing_are_listed() {
        let settings = r#"{"custody": [
            {"name": "sound", "namespaces": ["*", "!Odd"], "names": ["*.tls-ca", "a-*", "!a-b"]},
            {"name": "typed", "namespaces": ["Cert-Manager", "a.b"], "names": ["ca", "pki/ca", "ca ", ""]},
            {"name": "taken back", "namespaces": ["team-a", "!team-*"], "names": ["ca"]}
        ]}"#;
        let contract = Contract::from_json(settings, |_| Ok(())).unwrap();
        let paths: Vec<_> = contract.idle_custody_globs().iter().map(|(path, _)| path.to_string()).collect();
        let typed = ["namespaces[0]", "namespaces[1]", "names[1]", "names[2]", "names[3]"];
        let mut expected = typed.map(|path| format!("custody[1].{path}")).to_vec();
        expected.push("custody[2].namespaces[0]".into());
        assert_eq!(paths, expected);
    }
}
