//! Pods and the kinds that have a Pod template: which account they run as, and what data they take.

use super::csi::{self, CsiVolume};
use super::field_path::FieldPath;
use super::json::{self, Fault, Items, Nullable, Pairs, Str, views};
use super::kind::Kind;
use super::object::Resource;

views! {
    /// Anything on the way down from an object's `spec` to a Pod's.
    struct Outer<'a> {
        template: Nullable<Template<'a>>,
        job_template: Nullable<JobTemplate<'a>>,
    }
    struct JobTemplate<'a> { spec: Nullable<JobSpec<'a>> }
    struct JobSpec<'a> { template: Nullable<Template<'a>> }
    struct Template<'a> { spec: Nullable<PodSpec<'a>> }
    struct PodSpec<'a> {
        service_account_name: Str<'a>,
        service_account: Str<'a>,
        init_containers: Items<Container<'a>>,
        containers: Items<Container<'a>>,
        ephemeral_containers: Items<Container<'a>>,
        volumes: Items<Volume<'a>>,
    }
    struct Container<'a> {
        env: Items<Variable<'a>>,
        env_from: Items<EnvFrom<'a>>,
    }
    struct Variable<'a> { value_from: Option<Box<ValueFrom<'a>>> }
    struct ValueFrom<'a> {
        secret_key_ref: Option<DataRef<'a>>,
        config_map_key_ref: Option<DataRef<'a>>,
    }
    struct EnvFrom<'a> {
        secret_ref: Option<DataRef<'a>>,
        config_map_ref: Option<DataRef<'a>>,
    }
    struct Volume<'a> {
        secret: Option<DataRef<'a>>,
        config_map: Option<DataRef<'a>>,
        projected: Nullable<Projected<'a>>,
        csi: Option<Box<Csi<'a>>>,
    }
    struct Csi<'a> {
        driver: Str<'a>,
        volume_attributes: Pairs<'a>,
    }
    struct Projected<'a> { sources: Items<Projection<'a>> }
    struct Projection<'a> {
        secret: Option<DataRef<'a>>,
        config_map: Option<DataRef<'a>>,
    }
    struct DataRef<'a> {
        name: Str<'a>,
        secret_name: Str<'a>,
        key: Str<'a>,
        items: Items<Item<'a>>,
    }
    struct Item<'a> { key: Str<'a> }
}

/// Where an object of this kind has a Pod's spec, as a dotted path.
pub fn pod_spec_path(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Pod => Some("spec"),
        Kind::PodTemplate => Some("template.spec"),
        Kind::CronJob => Some("spec.jobTemplate.spec.template.spec"),
        _ => Workload::KINDS.contains(&kind).then_some("spec.template.spec"),
    }
}

pub struct Workload<'a> {
    /// The path of the Pod's spec.
    root: &'static str,
    spec: PodSpec<'a>,
}

/// One place where a Pod takes data from a Secret or a ConfigMap of its namespace.
pub struct Mount<'w> {
    /// `Secret` or `ConfigMap`.
    pub kind: Kind,
    pub name: &'w str,
    /// The data keys that it takes. Empty for all of them.
    pub fields: Vec<&'w str>,
    root: &'static str,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    /// The list of containers, the container and the variable.
    Env(&'static str, usize, usize),
    EnvFrom(&'static str, usize, usize),
    Volume(usize),
    /// The volume and its source.
    Projected(usize, usize),
}

impl<'a> Workload<'a> {
    pub const KINDS: &'static [Kind] = &[
        Kind::Pod,
        Kind::PodTemplate,
        Kind::ReplicationController,
        Kind::Deployment,
        Kind::ReplicaSet,
        Kind::StatefulSet,
        Kind::DaemonSet,
        Kind::Job,
        Kind::CronJob,
    ];

    /// `resource` is of one of `KINDS`.
    pub fn of(resource: &Resource<'a>) -> Result<Self, Fault> {
        let outer = || resource.read::<Nullable<Outer>>("spec").map(|outer| outer.0);
        let spec = match resource.kind {
            Kind::Pod => resource.read("spec")?,
            Kind::PodTemplate => json::parse::<JobSpec>(resource.json)?.template.0.spec,
            Kind::CronJob => outer()?.job_template.0.spec.0.template.0.spec,
            _ => outer()?.template.0.spec,
        };
        let root = pod_spec_path(resource.kind).unwrap_or_default();
        Ok(Self { root, spec: spec.0 })
    }

    /// The name of its ServiceAccount. `serviceAccount` is deprecated, but still fills in for the newer field.
    pub fn account(&self) -> &str {
        let given = [&*self.spec.service_account_name, &self.spec.service_account];
        given.into_iter().find(|name| !name.is_empty()).unwrap_or("default")
    }

    /// A volume counts even if no container mounts it, since an ephemeral one can do so later. What goes
    /// only to the node or to a driver, such as `imagePullSecrets`, does not count.
    pub fn mounts(&self) -> Vec<Mount<'_>> {
        let spec = &self.spec;
        let mut sources = Vec::new();
        for (list, containers) in [
            ("initContainers", &spec.init_containers),
            ("containers", &spec.containers),
            ("ephemeralContainers", &spec.ephemeral_containers),
        ] {
            for (container, Container { env, env_from }) in containers.iter().enumerate() {
                for (at, variable) in env.iter().enumerate() {
                    if let Some(from) = &variable.value_from {
                        sources.push((
                            Place::Env(list, container, at),
                            &from.secret_key_ref,
                            &from.config_map_key_ref,
                        ));
                    }
                }
                for (at, from) in env_from.iter().enumerate() {
                    sources.push((
                        Place::EnvFrom(list, container, at),
                        &from.secret_ref,
                        &from.config_map_ref,
                    ));
                }
            }
        }
        for (volume, Volume { secret, config_map, projected, .. }) in spec.volumes.iter().enumerate() {
            sources.push((Place::Volume(volume), secret, config_map));
            for (at, source) in projected.sources.iter().enumerate() {
                sources.push((Place::Projected(volume, at), &source.secret, &source.config_map));
            }
        }
        let mut mounts = Vec::new();
        for (place, secret, config_map) in sources {
            mounts.extend(secret.as_ref().map(|source| self.mount(Kind::Secret, place, source)));
            mounts.extend(config_map.as_ref().map(|source| self.mount(Kind::ConfigMap, place, source)));
        }
        mounts
    }

    /// The volumes for which cert-manager's CSI driver will request a certificate.
    pub fn csi_volumes(&self) -> Vec<CsiVolume<'_>> {
        let volumes = self.spec.volumes.iter().enumerate().filter_map(|(at, volume)| {
            let source = volume.csi.as_ref().filter(|source| &*source.driver == csi::DRIVER)?;
            let path = FieldPath::new(self.root).then("volumes").index(at).then("csi.volumeAttributes");
            Some(CsiVolume { path, attributes: &source.volume_attributes })
        });
        volumes.collect()
    }

    /// Reads only the fields that Kubernetes reads in this place, so that a stray one hides nothing.
    fn mount<'w>(&self, kind: Kind, place: Place, source: &'w DataRef) -> Mount<'w> {
        let name = match (kind, place) {
            (Kind::Secret, Place::Volume(_)) => &source.secret_name,
            _ => &source.name,
        };
        let fields = match place {
            Place::Env(..) => vec![&*source.key],
            Place::EnvFrom(..) => Vec::new(),
            Place::Volume(_) | Place::Projected(..) => source.items.iter().map(|item| &*item.key).collect(),
        };
        Mount { kind, name, fields, root: self.root, place }
    }
}

impl Mount<'_> {
    pub fn path(&self) -> FieldPath {
        let spec = FieldPath::new(self.root);
        match self.place {
            Place::Env(list, container, at) => spec.then(list).index(container).then("env").index(at),
            Place::EnvFrom(list, container, at) => spec.then(list).index(container).then("envFrom").index(at),
            Place::Volume(volume) => spec.then("volumes").index(volume),
            Place::Projected(volume, at) => {
                spec.then("volumes").index(volume).then("projected.sources").index(at)
            }
        }
    }
}
