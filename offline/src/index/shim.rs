//! The Certificates that cert-manager's ingress-shim makes for an annotated Ingress, Gateway or ListenerSet.

mod draft;
mod issuer;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;

use pki_contract::internals::resource::json::parse;
use pki_contract::internals::resource::{FieldPath, Items, Kind, Nullable, Pairs, Step, Str, views};
use serde_json::json;

use super::Issuers;
use crate::{Manifests, Object};
use draft::Draft;
use issuer::IssuerChoice;

const PREFIX: &str = "cert-manager.io/";
/// Asks for a certificate from the issuer that cert-manager's flags name.
const TLS_ACME: &str = "kubernetes.io/tls-acme";
const LISTENER_SET_GROUPS: [&str; 2] = ["gateway.networking.k8s.io", "gateway.networking.x-k8s.io"];

views! {
    struct Server<'a> {
        metadata: Nullable<Annotated<'a>>,
        spec: Nullable<Spec<'a>>,
    }
    struct Annotated<'a> { annotations: Pairs<'a> }
    /// An Ingress has `tls`, a Gateway `listeners`, and a ListenerSet also `parentRef`.
    struct Spec<'a> {
        parent_ref: Nullable<Reference<'a>>,
        tls: Items<IngressTls<'a>>,
        listeners: Items<Listener<'a>>,
    }
    struct IngressTls<'a> {
        hosts: Items<Str<'a>>,
        secret_name: Str<'a>,
    }
    struct Listener<'a> {
        name: Str<'a>,
        hostname: Str<'a>,
        protocol: Str<'a>,
        tls: Nullable<ListenerTls<'a>>,
    }
    struct ListenerTls<'a> {
        mode: Str<'a>,
        certificate_refs: Items<Reference<'a>>,
    }
    struct Reference<'a> {
        group: Str<'a>,
        kind: Str<'a>,
        namespace: Str<'a>,
        name: Str<'a>,
    }
}

/// A Certificate that an Ingress, a Gateway or a ListenerSet will cause.
pub struct ShimCertificate {
    pub json: String,
    /// For fields of the Certificate, the fields that they come from.
    sources: HashMap<Vec<Step>, FieldPath>,
    issuer_field: FieldPath,
}

impl ShimCertificate {
    /// The field of that object which decides this field of the Certificate.
    pub fn source_of(&self, field: &FieldPath) -> FieldPath {
        let steps = field.steps();
        let nearest = (1..=steps.len()).rev().find_map(|length| self.sources.get(steps.get(..length)?));
        nearest.unwrap_or(&self.issuer_field).clone()
    }
}

/// The hosts that share one Secret.
struct Wanted {
    secret_field: FieldPath,
    hosts: Vec<(String, FieldPath)>,
}

/// Each with the object that causes it.
pub fn certificates<'a>(manifests: &'a Manifests, issuers: &Issuers) -> Vec<(&'a Object, ShimCertificate)> {
    let is_listener_set = |object: &Object| {
        LISTENER_SET_GROUPS.contains(&object.group()) && object.place.kind.ends_with("ListenerSet")
    };
    let servers = manifests.objects.iter().map(|object| &**object);
    let servers = servers
        .filter(|each| matches!(each.kind, Some(Kind::Ingress | Kind::Gateway)) || is_listener_set(each));
    let servers: Vec<(&Object, Server)> =
        servers.filter_map(|each| Some((each, parse(&each.json).ok()?))).collect();
    let gateways: HashMap<_, _> = (servers.iter().filter(|(object, _)| object.kind == Some(Kind::Gateway)))
        .map(|(object, server)| {
            ((&*object.place.namespace, &*object.place.name), &server.metadata.annotations)
        })
        .collect();
    let default = IssuerChoice::by_flags(issuers);

    let mut all = Vec::new();
    for (object, server) in &servers {
        let (annotations, spec) = (&server.metadata.annotations, &server.spec);
        let (wanted, issuer) = if object.kind == Some(Kind::Ingress) {
            let by_default = || {
                default
                    .as_ref()
                    .filter(|_| relies_on_default(annotations))
                    .map(|flags| flags.under(annotations))
            };
            (of_ingress(spec), IssuerChoice::of(annotations).or_else(by_default))
        } else {
            let parent = &spec.parent_ref;
            let namespace =
                if parent.namespace.is_empty() { &*object.place.namespace } else { &*parent.namespace };
            let issuer = match gateways.get(&(namespace, &*parent.name)) {
                Some(gateway) => IssuerChoice::inherited(annotations, gateway),
                None => IssuerChoice::of(annotations),
            };
            (of_listeners(spec, annotations, &object.place.namespace), issuer)
        };
        if let Some(issuer) = issuer {
            let made = wanted
                .into_iter()
                .map(|(name, wanted)| certificate(object, annotations, &issuer, &name, wanted));
            all.extend(made.map(|made| (*object, made)));
        }
    }
    all
}

/// How many Ingresses ask for the default issuer, where the input does not show which that is.
pub fn count_unknown_issuers(manifests: &Manifests, issuers: &Issuers) -> usize {
    let ingresses = manifests.objects.iter().filter(|object| object.kind == Some(Kind::Ingress));
    let asking = ingresses.filter(|object| {
        parse::<Server>(&object.json).is_ok_and(|server| relies_on_default(&server.metadata.annotations))
    });
    if issuers.knows_its_flags() { 0 } else { asking.count() }
}

fn relies_on_default(annotations: &Pairs) -> bool {
    // What Go's `strconv.ParseBool` takes for true.
    matches!(annotations.get(TLS_ACME), Some("1" | "t" | "T" | "true" | "TRUE" | "True"))
        && !issuer::is_named(annotations)
}

fn certificate(
    object: &Object,
    annotations: &Pairs,
    issuer: &IssuerChoice,
    name: &str,
    wanted: Wanted,
) -> ShimCertificate {
    let mut draft = Draft::default();
    draft.set("secretName", json!(name), wanted.secret_field);
    draft.set("issuerRef", issuer.reference(), issuer.source.clone());
    for (host, source) in wanted.hosts {
        draft.push(if host.parse::<IpAddr>().is_ok() { "ipAddresses" } else { "dnsNames" }, &host, source);
    }
    draft.annotate(annotations);
    let owner = json!({"kind": object.place.kind, "name": object.place.name, "controller": true});
    let certificate = json!({"metadata": {"name": name, "ownerReferences": [owner]}, "spec": draft.spec});
    ShimCertificate {
        json: certificate.to_string(),
        sources: draft.sources,
        issuer_field: issuer.source.clone(),
    }
}

fn annotation_path(name: &str) -> FieldPath {
    FieldPath::annotation(&[PREFIX, name].concat())
}

fn of_ingress(spec: &Spec) -> BTreeMap<String, Wanted> {
    let (mut wanted, mut names) = (BTreeMap::new(), HashSet::new());
    // ingress-shim refuses the whole Ingress if two blocks name one Secret.
    if !spec.tls.iter().all(|tls| names.insert(&*tls.secret_name)) {
        return wanted;
    }
    for (at, tls) in spec.tls.iter().enumerate() {
        if tls.secret_name.is_empty() || tls.hosts.is_empty() {
            continue;
        }
        let block = FieldPath::new("spec.tls").index(at);
        let hosts = tls.hosts.iter().enumerate();
        let hosts = hosts.map(|(at, host)| (host.to_string(), block.clone().then("hosts").index(at)));
        let secret_field = block.clone().then("secretName");
        wanted.insert(tls.secret_name.to_string(), Wanted { secret_field, hosts: hosts.collect() });
    }
    wanted
}

fn of_listeners(spec: &Spec, annotations: &Pairs, namespace: &str) -> BTreeMap<String, Wanted> {
    let ignored = annotations.get("cert-manager.io/ignore-tls-listeners").into_iter();
    let ignored: HashSet<_> = ignored.flat_map(|names| names.split(',')).map(str::trim).collect();
    let is_own_secret = |secret: &Reference| {
        matches!((&*secret.group, &*secret.kind), ("" | "core", "" | "Secret"))
            && (secret.namespace.is_empty() || *secret.namespace == *namespace)
            && !secret.name.is_empty()
    };
    let mut wanted = BTreeMap::new();
    for (at, Listener { name, hostname, protocol, tls }) in spec.listeners.iter().enumerate() {
        let terminates = matches!(&**protocol, "HTTPS" | "TLS") && matches!(&*tls.mode, "" | "Terminate");
        if !terminates
            || ignored.contains(&**name)
            || hostname.is_empty()
            || !tls.certificate_refs.iter().all(is_own_secret)
        {
            continue;
        }
        let listener = FieldPath::new("spec.listeners").index(at);
        for (at, secret) in tls.certificate_refs.iter().enumerate() {
            let secret_field = listener.clone().then("tls.certificateRefs").index(at).then("name");
            let entry =
                wanted.entry(secret.name.to_string()).or_insert(Wanted { secret_field, hosts: Vec::new() });
            entry.hosts.push((hostname.to_string(), listener.clone().then("hostname")));
        }
    }
    wanted
}
