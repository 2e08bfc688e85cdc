//! A RoleBinding or a ClusterRoleBinding.

use super::subject::Subject;
use crate::resource::Kind;
use crate::resource::json::{self, Fault, Items, Nullable, Str, views};

views! {
    struct Fields<'a> {
        role_ref: Nullable<Reference<'a>>,
        subjects: Items<Reference<'a>>,
    }
    struct Reference<'a> {
        kind: Str<'a>,
        namespace: Str<'a>,
        name: Str<'a>,
    }
}

pub struct Binding<'a> {
    /// `Role` or `ClusterRole`.
    pub role_kind: Kind,
    pub role_name: Str<'a>,
    /// Each with its place in `subjects`. Those that can be nobody are left out.
    pub subjects: Vec<(usize, Subject)>,
}

impl<'a> Binding<'a> {
    /// `namespace` is empty for a ClusterRoleBinding.
    pub fn parse(json: &'a str, namespace: &str) -> Result<Self, Fault> {
        let Fields { role_ref, subjects } = json::parse(json)?;
        let role_kind = match &*role_ref.kind {
            "ClusterRole" => Kind::ClusterRole,
            "Role" if !namespace.is_empty() => Kind::Role,
            _ => {
                return Err(Fault::new(
                    "roleRef.kind",
                    "is no kind of role that can be bound here; correct it",
                ));
            }
        };
        let subjects = subjects
            .iter()
            .enumerate()
            .filter_map(|(at, each)| Some((at, subject(each, namespace)?)))
            .collect();
        Ok(Self { role_kind, role_name: role_ref.0.name, subjects })
    }
}

fn subject(reference: &Reference, own_namespace: &str) -> Option<Subject> {
    let name = Some(&*reference.name).filter(|name| !name.is_empty())?;
    match &*reference.kind {
        "User" => Some(Subject::user(name)),
        "Group" => Some(Subject::group(name)),
        "ServiceAccount" => {
            let namespace =
                [&reference.namespace, own_namespace].into_iter().find(|each| !each.is_empty())?;
            // The authorizer compares user names, so a pair that no ServiceAccount can have is still a user.
            Some(Subject::user(&["system:serviceaccount:", namespace, ":", name].concat()))
        }
        _ => None,
    }
}
