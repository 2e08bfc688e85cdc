//! What one role allows, and which Secrets that opens without a step through another subject.

use super::permission::Objects;
use super::table::{Extent, GRANTS, Granted, Power, TABLE};
use super::way::Way;
use crate::resource::Kind;
use crate::resource::rbac::PolicyRule;

/// The roles that Kubernetes ships for people and that read every Secret where they are bound.
const BUILT_IN_READERS: [&str; 3] = ["cluster-admin", "admin", "edit"];

static NO_OBJECTS: Objects = Objects::Named(Vec::new());

/// The powers that a role has, each with the objects that it holds for.
#[derive(Clone, Default)]
pub struct Powers(Vec<(Power, Objects)>);

/// A way that a role opens.
pub struct Opened {
    pub way: Way,
    /// For `grant`, the power that lifts the check.
    pub power: Power,
    pub secrets: Secrets,
}

#[derive(PartialEq)]
pub enum Secrets {
    All,
    Named(Vec<String>),
    /// Those that some Pod has.
    Mounted,
}

impl Powers {
    pub fn of(rules: &[PolicyRule]) -> Self {
        let mut powers = Self::default();
        for row in TABLE {
            powers.add(row.power, &row.permission.granted_by(rules));
        }
        powers
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Power, Objects)> {
        self.0.iter()
    }

    pub fn get(&self, power: Power) -> &Objects {
        self.0.iter().find(|(own, _)| *own == power).map_or(&NO_OBJECTS, |(_, objects)| objects)
    }

    /// What a binding of the role grants. Only a ClusterRoleBinding is cluster-wide.
    pub fn bound(&self, power: Power, is_cluster_wide: bool) -> &Objects {
        if !is_cluster_wide && power.is_cluster_scoped() { &NO_OBJECTS } else { self.get(power) }
    }

    /// Says whether anything was new.
    pub fn add(&mut self, power: Power, more: &Objects) -> bool {
        match (self.0.iter_mut().find(|(own, _)| *own == power).map(|(_, own)| own), more) {
            (Some(Objects::All), _) => return false,
            (Some(Objects::Named(own)), Objects::Named(more)) => {
                if more.iter().all(|name| own.binary_search(name).is_ok()) {
                    return false;
                }
                own.extend(more.iter().cloned());
                own.sort();
                own.dedup();
            }
            (Some(own), Objects::All) => *own = Objects::All,
            (None, _) if more.is_none() => return false,
            (None, _) => self.0.push((power, more.clone())),
        }
        true
    }

    /// Says whether anything was new.
    pub fn add_all(&mut self, other: &Self) -> bool {
        other.iter().filter(|(power, more)| self.add(*power, more)).count() > 0
    }

    /// The ways that a binding of the role opens, the most direct first. `find` gives the powers of a
    /// Role or a ClusterRole that the subject may bind, if they can be known.
    pub fn opened(&self, is_cluster_wide: bool, find: &dyn Fn(Kind, &str) -> Option<Self>) -> Vec<Opened> {
        let mut opened = self.opened_directly(is_cluster_wide);
        for grant in &GRANTS {
            let by_grant = |secrets| Opened { way: Way::Grant, power: grant.lift, secrets };
            let [lifted, written] = [grant.lift, grant.write].map(|power| self.bound(power, is_cluster_wide));
            let is_reader = |name: &String| BUILT_IN_READERS.contains(&name.as_str());
            match grant.gives(lifted, written) {
                None => {}
                Some(Granted::Anything) => opened.push(by_grant(Secrets::All)),
                Some(Granted::Roles(Kind::ClusterRole, names)) if names.iter().any(is_reader) => {
                    opened.push(by_grant(Secrets::All));
                }
                Some(Granted::Roles(..)) if opened.iter().any(|each| each.secrets == Secrets::All) => {}
                Some(Granted::Roles(kind, names)) => {
                    let roles = names.iter().filter_map(|name| find(kind, name));
                    let ways = roles.flat_map(|role| role.opened_directly(grant.write.is_cluster_scoped()));
                    opened.extend(ways.map(|each| by_grant(each.secrets)));
                }
            }
        }
        opened.sort_by_key(|each| each.way);
        opened
    }

    fn opened_directly(&self, is_cluster_wide: bool) -> Vec<Opened> {
        let mut opened = Vec::new();
        for row in TABLE {
            let Some((way, extent)) = row.opens else { continue };
            let secrets = match (extent, self.bound(row.power, is_cluster_wide)) {
                (Extent::Signing | Extent::Unseen, _) => continue,
                (_, objects) if objects.is_none() => continue,
                (Extent::Named, Objects::Named(names)) => Secrets::Named(names.clone()),
                (Extent::Named | Extent::Every, _) => Secrets::All,
                (Extent::Mounted, _) => Secrets::Mounted,
            };
            opened.push(Opened { way, power: row.power, secrets });
        }
        opened
    }
}
