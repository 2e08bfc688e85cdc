//! A controller's container: what it is called, and its flags and environment.

use pki_contract::internals::contract::glob;
use pki_contract::internals::contract::schema::Globs;
use pki_contract::internals::resource::rbac::Subject;
use pki_contract::internals::resource::workload::pod_spec_path;
use pki_contract::internals::resource::{FieldPath, Items, Kind, Nullable, Pairs, Str, json, views};

use crate::input::json::Map;
use crate::{Manifests, Object};

views! {
    struct PodSpec<'a> {
        service_account_name: Str<'a>,
        containers: Items<Spec<'a>>,
    }
    struct Spec<'a> {
        name: Str<'a>,
        image: Str<'a>,
        command: Items<Str<'a>>,
        args: Items<Str<'a>>,
        env: Items<Variable<'a>>,
    }
    struct Variable<'a> {
        name: Str<'a>,
        value: Str<'a>,
        value_from: Nullable<ValueFrom<'a>>,
    }
    struct ValueFrom<'a> { config_map_key_ref: Option<KeyRef<'a>> }
    struct KeyRef<'a> {
        name: Str<'a>,
        key: Str<'a>,
    }
    struct ConfigMap<'a> { data: Pairs<'a> }
}

pub struct Container<'a> {
    /// The workload.
    pub object: &'a Object,
    pub field: FieldPath,
    pub account: Subject,
    spec: Spec<'a>,
}

impl<'a> Container<'a> {
    /// None for an object that is no workload, or that the API server would refuse.
    pub fn all_of(object: &'a Object) -> Vec<Self> {
        let Some(path) = object.kind.and_then(pod_spec_path) else { return Vec::new() };
        let found =
            path.split('.').try_fold(&*object.json, |json, key| Some(Map::parse(json)?.value(key)?.get()));
        let PodSpec { service_account_name, containers } =
            found.and_then(|json| json::parse(json).ok()).unwrap_or_default();
        let name = if service_account_name.is_empty() { "default" } else { &service_account_name };
        let container = |(at, spec)| Self {
            object,
            field: FieldPath::new(path).then("containers").index(at),
            account: Subject::account(&object.place.namespace, name),
            spec,
        };
        containers.0.into_iter().enumerate().map(container).collect()
    }

    pub fn namespace(&self) -> &'a str {
        &self.object.place.namespace
    }

    /// Whether the globs fit its name, its program, or its image without the tag.
    pub fn is_one_of(&self, globs: &Globs) -> bool {
        let image = self.spec.image.split('@').next().unwrap_or_default();
        let image =
            image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(name, _)| name);
        let program = self.words().next().filter(|word| !word.starts_with('-')).unwrap_or_default();
        glob::any_fits(&globs.0, |glob| {
            [&self.spec.name, image, program].iter().any(|name| glob::fits(glob, name))
        })
    }

    /// Split at spaces, since a shell's `-c` has them all in one.
    fn words(&self) -> impl Iterator<Item = &str> {
        self.spec.command.iter().chain(self.spec.args.iter()).flat_map(|word| word.trim().split([' ', '\n']))
    }

    /// The value of each use of the flag, in order. One without a value is `true`.
    pub fn flag(&self, manifests: &Manifests, name: &str) -> Vec<String> {
        let (mut words, mut values) = (self.words().peekable(), Vec::new());
        while let Some(word) = words.next() {
            let value = match word.strip_prefix(name) {
                Some("") => words.next_if(|next| !next.starts_with('-')).unwrap_or("true"),
                Some(rest) if rest.starts_with('=') => rest.trim_start_matches('='),
                _ => continue,
            };
            // The kubelet leaves a reference to an unknown variable as it is.
            let variable = value.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
            values.push(
                variable.and_then(|name| self.variable(manifests, name)).unwrap_or_else(|| value.into()),
            );
        }
        values
    }

    /// Absent if it is not set, or comes from something that the input lacks.
    pub fn variable(&self, manifests: &Manifests, name: &str) -> Option<String> {
        let variable = self.spec.env.iter().rfind(|variable| &*variable.name == name)?;
        match &variable.value_from.config_map_key_ref {
            Some(KeyRef { name, key }) => {
                config_values(manifests, self.namespace(), name, key).into_iter().flatten().max()
            }
            None => Some(variable.value.to_string()),
        }
    }
}

/// The value of the key in each ConfigMap of this name.
pub fn config_values(manifests: &Manifests, namespace: &str, name: &str, key: &str) -> Vec<Option<String>> {
    let named = manifests.objects.iter().filter(|object| {
        object.kind == Some(Kind::ConfigMap)
            && object.place.namespace == namespace
            && object.place.name == name
    });
    named.map(|object| json::parse::<ConfigMap>(&object.json).ok()?.data.get(key).map(String::from)).collect()
}

/// As Go's `strconv.ParseBool` reads it. Any other text stays as it is.
pub fn normal(value: &str) -> &str {
    match value {
        "1" | "t" | "T" | "TRUE" | "True" => "true",
        "0" | "f" | "F" | "FALSE" | "False" => "false",
        other => other,
    }
}
