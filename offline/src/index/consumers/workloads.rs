//! Pods and templates: what they mount, and whether a change reaches them.

use std::collections::HashMap;

use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{
    Fault, FieldPath, Kind, Pairs, Resource, Step, is_subdomain, workload,
};
use serde_json::Value;

use crate::Object;
use crate::index::renewal::unix_time;

/// A CronJob's Pod has two owners above it. The limit ends a cycle.
const MOST_OWNERS: usize = 4;
/// Parts of the annotations that ask a controller to restart a workload when its data changes.
const RESTARTERS: [&str; 2] = ["reloader.stakater.com/", "wave.pusher.com/update-on-config-change"];
/// Where a volume or a variable names what it takes.
const REFERENCES: [&str; 6] = [
    "/secret",
    "/configMap",
    "/secretRef",
    "/configMapRef",
    "/valueFrom/secretKeyRef",
    "/valueFrom/configMapKeyRef",
];

pub struct Workload<'a> {
    pub object: &'a Object,
    /// Its topmost owner in the input, such as a Pod's Deployment, or else itself.
    pub controller: &'a Object,
    pub mounts: Vec<Mount>,
    /// Its Pods end by themselves, or a controller restarts them when their data changes.
    pub restarts: bool,
    /// Its controller has an owner of another kind, such as an operator's own.
    pub is_operated: bool,
    /// When a Pod was created, in Unix time.
    pub created: Option<i64>,
    pub(super) labels: Pairs<'static>,
    /// The kind and name of its first owner.
    owner: Option<(String, String)>,
}

pub struct Mount {
    /// `Secret` or `ConfigMap`.
    pub kind: Kind,
    pub name: String,
    pub field: FieldPath,
    /// The data keys that it takes. Empty for all of them.
    pub keys: Vec<String>,
    pub is_optional: bool,
    pub frozen: Vec<Frozen>,
}

/// Data that the kubelet hands over once, when the container starts.
pub struct Frozen {
    pub field: FieldPath,
    /// Absent for every data key.
    pub key: Option<String>,
    pub is_environment: bool,
}

impl<'a> Workload<'a> {
    pub fn namespace(&self) -> &'a str {
        &self.object.place.namespace
    }

    pub fn is_controller(&self) -> bool {
        std::ptr::eq(self.object, self.controller)
    }

    pub(super) fn read(object: &'a Object, kind: Kind) -> Result<Self, Fault> {
        let budget = Budget::offline();
        let resource = Resource::parse(kind, &object.json, &object.place.namespace, &budget)?;
        let parsed = workload::Workload::of(&resource)?;
        let mut mounts = parsed.mounts();
        mounts.retain(|mount| is_subdomain(mount.name));
        // The module has no use for the other fields, so the core's view leaves them out.
        let whole = if mounts.is_empty() { None } else { serde_json::from_str(&object.json).ok() };
        let whole: Value = whole.filter(|whole| !has_ended(kind, whole)).unwrap_or_default();
        mounts.retain(|_| !whole.is_null());

        let root = workload::pod_spec_path(kind).unwrap_or_default();
        let template = root.split('.').rev().skip(1).collect::<Vec<_>>();
        let template = template.iter().rev().try_fold(&whole, |value, key| value.get(key));
        let labels = template.and_then(|template| template.pointer("/metadata/labels")?.as_object());
        let mut pairs = Pairs::default();
        for (key, value) in labels.into_iter().flatten() {
            pairs.set(key.clone(), value.as_str().unwrap_or_default().to_owned());
        }
        let on_template =
            template.and_then(|template| template.pointer("/metadata/annotations")?.as_object());
        let on_template = on_template.into_iter().flatten().map(|(key, value)| (&**key, text(value, "")));
        let is_watched = resource.meta.annotations.iter().chain(on_template).any(|(key, value)| {
            value != "false" && RESTARTERS.iter().any(|restarter| key.contains(restarter))
        });
        let owner = resource.meta.owner_references.first();
        Ok(Self {
            object,
            controller: object,
            mounts: mounts.iter().map(|mount| Mount::of(mount, &whole, root)).collect(),
            restarts: is_watched || matches!(kind, Kind::Job | Kind::CronJob),
            created: unix_time(text(&whole, "/metadata/creationTimestamp")).filter(|_| kind == Kind::Pod),
            is_operated: false,
            labels: pairs,
            owner: owner.map(|owner| (owner.kind.to_string(), owner.name.to_string())),
        })
    }
}

/// A Deployment keeps its old ReplicaSets, and a Job its finished Pods.
fn has_ended(kind: Kind, whole: &Value) -> bool {
    match kind {
        Kind::Pod => matches!(text(whole, "/status/phase"), "Succeeded" | "Failed"),
        Kind::ReplicaSet => whole.pointer("/spec/replicas").and_then(Value::as_u64) == Some(0),
        Kind::Job => whole.pointer("/status/completionTime").is_some(),
        _ => false,
    }
}

impl Mount {
    pub fn takes(&self, key: &str) -> bool {
        self.keys.is_empty() || self.keys.iter().any(|taken| taken == key)
    }

    fn of(mount: &workload::Mount, whole: &Value, root: &'static str) -> Self {
        let (field, root) = (mount.path(), FieldPath::new(root));
        let at = |steps: &[Step]| descend(whole, steps).unwrap_or(&Value::Null);
        let reference = REFERENCES.iter().find_map(|pointer| at(field.steps()).pointer(pointer));
        let reference = reference.unwrap_or(&Value::Null);
        // The volume or the container: one list and one position below the Pod's spec.
        let parent = field.steps().get(..root.steps().len() + 2).unwrap_or_default();
        let frozen = match parent {
            [.., Step::Key(list), _] if list == "volumes" => {
                sub_paths(at(root.steps()), &root, text(at(parent), "/name"), reference)
            }
            [.., Step::Key(list), _] if keeps_running(list, at(parent)) => {
                let key = mount.fields.first().map(|key| (*key).to_owned());
                vec![Frozen { field: field.clone(), key, is_environment: true }]
            }
            _ => Vec::new(),
        };
        Self {
            kind: mount.kind,
            name: mount.name.into(),
            keys: mount.fields.iter().map(|key| (*key).to_owned()).collect(),
            is_optional: reference.get("optional").and_then(Value::as_bool) == Some(true),
            frozen,
            field,
        }
    }
}

fn sub_paths(spec: &Value, root: &FieldPath, volume: &str, reference: &Value) -> Vec<Frozen> {
    let (renamed, mut frozen) = (items(reference, "items"), Vec::new());
    for list in ["initContainers", "containers"] {
        let containers = items(spec, list).iter().enumerate();
        for (position, container) in containers.filter(|(_, container)| keeps_running(list, container)) {
            for (at, mount) in items(container, "volumeMounts").iter().enumerate() {
                let path = text(mount, "/subPath");
                if text(mount, "/name") != volume || path.is_empty() {
                    continue;
                }
                let is_below = |item: &&Value| std::path::Path::new(text(item, "/path")).starts_with(path);
                let keys = renamed.iter().filter(is_below).map(|item| text(item, "/key"));
                let field = root.clone().then(list).index(position).then("volumeMounts").index(at);
                frozen.extend(keys.chain(renamed.is_empty().then_some(path)).map(|key| Frozen {
                    field: field.clone().then("subPath"),
                    key: Some(key.into()),
                    is_environment: false,
                }));
            }
        }
    }
    frozen
}

/// An init container runs once, unless it is a sidecar.
fn keeps_running(list: &str, container: &Value) -> bool {
    list == "containers" || text(container, "/restartPolicy") == "Always"
}

fn descend<'v>(value: &'v Value, steps: &[Step]) -> Option<&'v Value> {
    steps.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.get(&**key),
        Step::Index(at) => value.get(at),
    })
}

fn text<'v>(value: &'v Value, pointer: &str) -> &'v str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn items<'v>(value: &'v Value, key: &str) -> &'v [Value] {
    value.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub(super) fn find_controllers(workloads: &mut [Workload]) {
    let named = workloads.iter().map(|each| {
        let place = &each.object.place;
        ((&*place.namespace, &*place.kind, &*place.name), each)
    });
    let by_name: HashMap<_, _> = named.collect();
    let mut found = Vec::new();
    for workload in workloads.iter() {
        let owners = std::iter::successors(Some(workload), |each| {
            let (kind, name) = each.owner.as_ref()?;
            by_name.get(&(each.namespace(), kind.as_str(), name.as_str())).copied()
        });
        let top = owners.take(MOST_OWNERS).last().unwrap_or(workload);
        found.push((top.object, top.restarts, top.owner.is_some()));
    }
    for (workload, (controller, restarts, is_operated)) in workloads.iter_mut().zip(found) {
        (workload.controller, workload.is_operated) = (controller, is_operated);
        workload.restarts |= restarts;
    }
}
