//! Powers that the table of ways cannot list, since the input or the settings bring them up.

use pki_contract::internals::access::{Permission, Power, Powers};
use pki_contract::internals::resource::rbac::PolicyRule;

use crate::Object;

/// An API group and a resource.
pub type Resource = (String, String);

#[derive(PartialEq)]
enum Other {
    Read(Resource),
    Write(Vec<Resource>),
}

#[derive(Default)]
pub struct OtherPowers(Vec<Other>);

impl OtherPowers {
    pub fn reading(&mut self, resource: Resource) -> Power {
        self.number(Other::Read(resource))
    }

    /// Each resource is `PLURAL.GROUP`, or the plural alone in the core group.
    pub fn writing<'r>(&mut self, resources: impl IntoIterator<Item = &'r str>) -> Power {
        self.number(Other::Write(resources.into_iter().map(parse).collect()))
    }

    fn number(&mut self, other: Other) -> Power {
        Power::Other(self.0.iter().position(|known| *known == other).unwrap_or_else(|| {
            self.0.push(other);
            self.0.len() - 1
        }))
    }

    /// The powers that the rules grant, of these and of the table.
    pub fn with_the_table(&self, rules: &[PolicyRule]) -> Powers {
        let mut powers = Powers::of(rules);
        for (at, other) in self.0.iter().enumerate() {
            let objects = match other {
                Other::Read((group, plural)) => Permission::to_read(&[(group, plural)]).granted_by(rules),
                Other::Write(resources) => {
                    let resources: Vec<_> =
                        resources.iter().map(|(group, plural)| (&**group, &**plural)).collect();
                    Permission::to_write(&resources).any().granted_by(rules)
                }
            };
            powers.add(Power::Other(at), &objects);
        }
        powers
    }
}

pub fn parse(resource: &str) -> Resource {
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    (group.into(), plural.into())
}

/// For a kind outside the core's table, the plural is guessed as client-go guesses it.
pub fn resource_of(object: &Object) -> Resource {
    let singular = object.place.kind.to_ascii_lowercase();
    let plural = match (object.kind, singular.strip_suffix('y')) {
        (Some(kind), _) => kind.plural().into(),
        (_, Some(stem)) => format!("{stem}ies"),
        _ if singular.ends_with('s') => singular + "es",
        _ => singular + "s",
    };
    (object.group().into(), plural)
}
