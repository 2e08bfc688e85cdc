//! The Certificates that cert-manager's ingress-shim makes for an annotated Ingress or Gateway.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use pki_contract::internals::resource::{
    FieldPath, Items, Kind, Nullable, Pairs, Resource, Step, Str, views,
};
use serde_json::{Map, Value, json};

const PREFIX: &str = "cert-manager.io/";

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Number,
    /// Separated by commas.
    List,
    Json,
}

/// Each annotation, and the field of the Certificate's spec that it sets.
const ANNOTATIONS: [(&str, &str, Shape); 20] = [
    ("common-name", "commonName", Shape::Text),
    ("alt-names", "dnsNames", Shape::List),
    ("ip-sans", "ipAddresses", Shape::List),
    ("email-sans", "emailAddresses", Shape::List),
    ("subject-organizations", "subject.organizations", Shape::List),
    ("subject-organizationalunits", "subject.organizationalUnits", Shape::List),
    ("subject-countries", "subject.countries", Shape::List),
    ("subject-provinces", "subject.provinces", Shape::List),
    ("subject-localities", "subject.localities", Shape::List),
    ("subject-postalcodes", "subject.postalCodes", Shape::List),
    ("subject-streetaddresses", "subject.streetAddresses", Shape::List),
    ("subject-serialnumber", "subject.serialNumber", Shape::Text),
    ("duration", "duration", Shape::Text),
    ("renew-before", "renewBefore", Shape::Text),
    ("renew-before-percentage", "renewBeforePercentage", Shape::Number),
    ("usages", "usages", Shape::List),
    ("private-key-algorithm", "privateKey.algorithm", Shape::Text),
    ("private-key-size", "privateKey.size", Shape::Number),
    ("private-key-rotation-policy", "privateKey.rotationPolicy", Shape::Text),
    ("secret-template", "secretTemplate", Shape::Json),
];

views! {
    /// An Ingress has `tls`, and a Gateway `listeners`.
    struct Spec<'a> {
        tls: Items<IngressTls<'a>>,
        listeners: Items<Listener<'a>>,
    }
    struct IngressTls<'a> {
        hosts: Items<Str<'a>>,
        secret_name: Str<'a>,
    }
    struct Listener<'a> {
        hostname: Str<'a>,
        protocol: Str<'a>,
        tls: Nullable<ListenerTls<'a>>,
    }
    struct ListenerTls<'a> {
        mode: Str<'a>,
        certificate_refs: Items<SecretRef<'a>>,
    }
    struct SecretRef<'a> {
        group: Str<'a>,
        kind: Str<'a>,
        namespace: Str<'a>,
        name: Str<'a>,
    }
}

/// A Certificate that an Ingress or a Gateway will cause.
pub struct Caused {
    pub json: String,
    /// For fields of the Certificate, the fields that they come from.
    sources: HashMap<Vec<Step>, FieldPath>,
    issuer_annotation: FieldPath,
}

impl Caused {
    /// The field of the Ingress or the Gateway that decides this field of the Certificate.
    pub fn source_of(&self, field: &FieldPath) -> FieldPath {
        let steps = field.steps();
        let nearest = (1..=steps.len()).rev().find_map(|length| self.sources.get(steps.get(..length)?));
        nearest.unwrap_or(&self.issuer_annotation).clone()
    }
}

/// The hosts that share one Secret.
struct Wanted {
    secret_field: FieldPath,
    hosts: Vec<(String, FieldPath)>,
}

pub fn certificates(resource: &Resource) -> Vec<Caused> {
    let Some((issuer_annotation, issuer)) = issuer(&resource.meta.annotations) else { return Vec::new() };
    let spec: Spec = resource.read("spec").unwrap_or_default();
    let wanted = match resource.kind {
        Kind::Ingress => of_ingress(&spec),
        _ => of_gateway(&spec, &resource.meta.namespace),
    };
    let caused = |(secret_name, wanted): (String, Wanted)| {
        let mut draft = Draft::default();
        draft.set("secretName", json!(secret_name), wanted.secret_field);
        draft.set("issuerRef", issuer.clone(), issuer_annotation.clone());
        for (host, source) in wanted.hosts {
            draft.push(
                if host.parse::<IpAddr>().is_ok() { "ipAddresses" } else { "dnsNames" },
                &host,
                source,
            );
        }
        draft.annotate(&resource.meta.annotations);
        let owner = json!({"kind": resource.kind.name(), "name": &*resource.meta.name, "controller": true});
        let certificate =
            json!({"metadata": {"name": secret_name, "ownerReferences": [owner]}, "spec": draft.spec});
        Caused {
            json: certificate.to_string(),
            sources: draft.sources,
            issuer_annotation: issuer_annotation.clone(),
        }
    };
    wanted.into_iter().map(caused).collect()
}

/// The annotation that names the issuer, and the `issuerRef`. ingress-shim refuses other combinations.
fn issuer(annotations: &Pairs) -> Option<(FieldPath, Value)> {
    let get = |name: &str| annotations.get(&[PREFIX, name].concat());
    let (annotation, name, kind, group) =
        match ["issuer", "cluster-issuer", "issuer-kind", "issuer-group"].map(get) {
            [Some(name), None, kind, group] => ("issuer", name, kind.unwrap_or("Issuer"), group),
            [None, Some(name), None, None] => ("cluster-issuer", name, "ClusterIssuer", None),
            _ => return None,
        };
    Some((annotation_path(annotation), json!({"name": name, "kind": kind, "group": group})))
}

fn annotation_path(name: &str) -> FieldPath {
    FieldPath::annotation(&[PREFIX, name].concat())
}

fn of_ingress(spec: &Spec) -> BTreeMap<String, Wanted> {
    let mut wanted = BTreeMap::new();
    for (at, tls) in spec.tls.iter().enumerate() {
        if tls.secret_name.is_empty() || tls.hosts.is_empty() {
            continue;
        }
        let block = FieldPath::new("spec.tls").index(at);
        let hosts = tls.hosts.iter().enumerate();
        let hosts = hosts.map(|(at, host)| (host.to_string(), block.clone().then("hosts").index(at)));
        let entry = wanted.entry(tls.secret_name.to_string());
        let secret_field = block.clone().then("secretName");
        entry.or_insert(Wanted { secret_field, hosts: Vec::new() }).hosts.extend(hosts);
    }
    wanted
}

fn of_gateway(spec: &Spec, namespace: &str) -> BTreeMap<String, Wanted> {
    let is_own_secret = |secret: &SecretRef| {
        matches!((&*secret.group, &*secret.kind), ("" | "core", "" | "Secret"))
            && (secret.namespace.is_empty() || *secret.namespace == *namespace)
            && !secret.name.is_empty()
    };
    let mut wanted = BTreeMap::new();
    for (at, Listener { hostname, protocol, tls }) in spec.listeners.iter().enumerate() {
        let terminates = matches!(&**protocol, "HTTPS" | "TLS") && matches!(&*tls.mode, "" | "Terminate");
        if !terminates || hostname.is_empty() || !tls.certificate_refs.iter().all(is_own_secret) {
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

/// A Certificate's spec in the making.
#[derive(Default)]
struct Draft {
    spec: Map<String, Value>,
    sources: HashMap<Vec<Step>, FieldPath>,
}

impl Draft {
    fn annotate(&mut self, annotations: &Pairs) {
        for (name, field, shape) in ANNOTATIONS {
            let Some(text) = annotations.get(&[PREFIX, name].concat()) else { continue };
            let source = annotation_path(name);
            match shape {
                Shape::Text => self.set(field, json!(text), source),
                Shape::Number => self.set(field, json!(text.parse::<u32>().ok()), source),
                Shape::Json => self.set(field, serde_json::from_str(text).unwrap_or_default(), source),
                Shape::List => {
                    for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                        self.push(field, item, source.clone());
                    }
                }
            }
        }
    }

    /// The value of `field` or `parent.field`, which starts as null.
    fn slot(&mut self, field: &str) -> Option<&mut Value> {
        let (members, name) = match field.split_once('.') {
            Some((parent, name)) => (self.spec.entry(parent).or_insert(json!({})).as_object_mut()?, name),
            None => (&mut self.spec, field),
        };
        Some(members.entry(name).or_insert(Value::Null))
    }

    fn set(&mut self, field: &'static str, value: Value, source: FieldPath) {
        if let Some(slot) = self.slot(field) {
            *slot = value;
            self.sources.insert(FieldPath::new("spec").then(field).steps().to_vec(), source);
        }
    }

    fn push(&mut self, field: &'static str, item: &str, source: FieldPath) {
        let Some(slot) = self.slot(field) else { return };
        if slot.is_null() {
            *slot = json!([]);
        }
        if let Some(items) = slot.as_array_mut() {
            let path = FieldPath::new("spec").then(field).index(items.len());
            items.push(json!(item));
            self.sources.insert(path.steps().to_vec(), source);
        }
    }
}
