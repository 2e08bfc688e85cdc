//! Whatever serves, mounts or trusts a certificate.

mod bundles;
mod servers;
mod webhooks;
mod workloads;

use std::collections::{BTreeMap, HashMap};

use pki_contract::internals::resource::{Fault, Kind, Pairs, workload};
use rayon::prelude::*;

use crate::{Manifests, Object};
pub use bundles::{Bundle, BundleSource};
pub use servers::{Host, ReferenceGrant, SecretReference, Server};
pub use webhooks::{Admission, Injection, Service, ServiceName, Webhook};
pub use workloads::{Frozen, Mount, Workload};

pub const GATEWAY_API: &str = "gateway.networking.k8s.io";

/// A position in `Consumers::workloads`, and one in that workload's `mounts`.
type MountPosition = (usize, usize);

#[derive(Default)]
pub struct Consumers<'a> {
    /// Pods and templates that take data from a Secret or a ConfigMap, and have not ended.
    pub workloads: Vec<Workload<'a>>,
    pub servers: Vec<Server<'a>>,
    pub webhooks: Vec<Webhook<'a>>,
    pub bundles: Vec<Bundle<'a>>,
    pub grants: Vec<ReferenceGrant<'a>>,
    /// Those that could not be read.
    pub faults: Vec<(&'a Object, Fault)>,
    /// By the namespace, kind and name of what is mounted.
    by_mounted: HashMap<(&'a str, Kind, String), Vec<MountPosition>>,
    /// Positions in `workloads`, for each Service that a webhook calls.
    behind: BTreeMap<ServiceName, Vec<usize>>,
}

/// What one object adds.
enum Read<'a> {
    Workload(Box<Workload<'a>>),
    Servers(Vec<Server<'a>>),
    Webhooks(Vec<Webhook<'a>>),
    Bundle(Bundle<'a>),
    Grant(ReferenceGrant<'a>),
    Service(Service<'a>),
}

/// One row for each kind of consumer.
fn read(object: &Object) -> Option<Result<Read<'_>, Fault>> {
    if let Some(kind) = object.kind.filter(|kind| workload::Workload::KINDS.contains(kind)) {
        return Some(Workload::read(object, kind).map(|workload| Read::Workload(Box::new(workload))));
    }
    Some(match (object.group(), object.place.kind.as_str()) {
        ("networking.k8s.io", "Ingress") => Server::of_ingress(object).map(Read::Servers),
        (GATEWAY_API, "Gateway" | "ListenerSet") | ("gateway.networking.x-k8s.io", "XListenerSet") => {
            Server::of_listeners(object).map(Read::Servers)
        }
        (GATEWAY_API, "ReferenceGrant") => ReferenceGrant::read(object).map(Read::Grant),
        (
            "admissionregistration.k8s.io",
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
        ) => Webhook::of_configuration(object).map(Read::Webhooks),
        ("apiregistration.k8s.io", "APIService") => Webhook::of_api_service(object).map(Read::Webhooks),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            Webhook::of_conversion(object).map(Read::Webhooks)
        }
        ("trust.cert-manager.io", "Bundle") => Bundle::read(object).map(Read::Bundle),
        ("", "Service") => Service::read(object).map(Read::Service),
        _ => return None,
    })
}

impl<'a> Consumers<'a> {
    pub(super) fn read(manifests: &'a Manifests) -> Self {
        let objects = manifests.objects.par_iter().filter_map(|object| Some((&**object, read(object)?)));
        let (mut all, mut services) = (Self::default(), Vec::new());
        for (object, read) in objects.collect::<Vec<_>>() {
            match read {
                Ok(Read::Workload(workload)) => all.workloads.push(*workload),
                Ok(Read::Servers(servers)) => all.servers.extend(servers),
                Ok(Read::Webhooks(webhooks)) => all.webhooks.extend(webhooks),
                Ok(Read::Bundle(bundle)) => all.bundles.push(bundle),
                Ok(Read::Grant(grant)) => all.grants.push(grant),
                Ok(Read::Service(service)) => services.push(service),
                Err(fault) => all.faults.push((object, fault)),
            }
        }
        workloads::find_controllers(&mut all.workloads);
        all.workloads.retain(|workload| !workload.mounts.is_empty());
        for (at, workload) in all.workloads.iter().enumerate() {
            for (position, mount) in workload.mounts.iter().enumerate() {
                let mounted = (workload.namespace(), mount.kind, mount.name.clone());
                all.by_mounted.entry(mounted).or_default().push((at, position));
            }
        }
        all.behind = all.select(&services);
        all
    }

    /// Each place where a workload takes data from this Secret or ConfigMap.
    pub fn mounts_of(&self, kind: Kind, namespace: &str, name: &str) -> Vec<(&Workload<'a>, &Mount)> {
        let by_mounted: &HashMap<(&str, _, _), _> = &self.by_mounted;
        let positions = by_mounted.get(&(namespace, kind, name.to_owned())).into_iter().flatten();
        let find = |(at, position): &(usize, usize)| {
            self.workloads.get(*at).and_then(|workload| Some((workload, workload.mounts.get(*position)?)))
        };
        positions.filter_map(find).collect()
    }

    /// The same for an object of the input, of any kind.
    pub fn mounts_of_object(&self, object: &Object) -> Vec<(&Workload<'a>, &Mount)> {
        let mounts = |kind| self.mounts_of(kind, &object.place.namespace, &object.place.name);
        object.kind.map(mounts).unwrap_or_default()
    }

    /// The workloads that a webhook's Service selects.
    pub fn behind(&self, service: &ServiceName) -> impl Iterator<Item = &Workload<'a>> {
        self.behind.get(service).into_iter().flatten().filter_map(|at| self.workloads.get(*at))
    }

    fn select(&self, services: &[Service]) -> BTreeMap<ServiceName, Vec<usize>> {
        let called = self.webhooks.iter().filter_map(|webhook| webhook.service.clone());
        let mut behind: BTreeMap<_, _> = called.map(|name| (name, Vec::new())).collect();
        if behind.is_empty() {
            return behind;
        }
        let mut by_label = HashMap::<_, Vec<(usize, &Pairs)>>::new();
        for (at, workload) in self.workloads.iter().enumerate() {
            for label in workload.labels.iter() {
                by_label.entry((workload.namespace(), label)).or_default().push((at, &workload.labels));
            }
        }
        for service in services {
            let Some(selected) = behind.get_mut(&service.name) else { continue };
            let with =
                |label| by_label.get(&(&*service.name.namespace, label)).map_or(&[][..], Vec::as_slice);
            let fewest = service.selector.iter().map(with).min_by_key(|found| found.len());
            let fitting =
                fewest.into_iter().flatten().filter(|(_, labels)| labels.includes(&service.selector));
            selected.extend(fitting.map(|(at, _)| *at));
        }
        behind
    }
}
