//! What ends TLS with a certificate from a Secret: an Ingress, or a listener of Gateway API.

use std::net::IpAddr;

use pki_contract::internals::resource::{
    Fault, FieldPath, Items, Metadata, Nullable, Str, is_subdomain, json, views,
};

use serde::de::IgnoredAny;

use crate::Object;

/// With it, ingress-nginx and HAProxy hand the connection on, and leave the Secret unused.
const PASSTHROUGH: &str = "/ssl-passthrough";

views! {
    struct Whole<'a> { spec: Nullable<Spec<'a>> }
    struct Spec<'a> { listeners: Items<Listener<'a>> }
    struct Listener<'a> { hostname: Str<'a>, protocol: Str<'a>, tls: Nullable<ListenerTls<'a>> }
    struct ListenerTls<'a> { mode: Str<'a>, certificate_refs: Items<Reference<'a>> }
    struct Reference<'a> { group: Str<'a>, kind: Str<'a>, namespace: Str<'a>, name: Str<'a> }
    struct Ingress<'a> { metadata: Nullable<Metadata<'a>>, spec: Nullable<IngressSpec<'a>> }
    struct IngressSpec<'a> { tls: Items<IngressTls<'a>>, rules: Items<IngressRule<'a>>, default_backend: Option<IgnoredAny> }
    struct IngressTls<'a> { hosts: Items<Str<'a>>, secret_name: Str<'a> }
    struct IngressRule<'a> { host: Str<'a> }
    struct Grant<'a> { spec: Nullable<GrantSpec<'a>> }
    struct GrantSpec<'a> { from: Items<Reference<'a>>, to: Items<Reference<'a>> }
}

/// A whole Ingress, or one listener. It picks among its Secrets by the name that the client asks for.
pub struct Server<'a> {
    pub object: &'a Object,
    pub secrets: Vec<SecretReference>,
    /// It also names a certificate that cannot be followed: a placeholder, or another kind than Secret.
    pub has_other_certificates: bool,
    /// The names that it serves with those certificates.
    pub hosts: Vec<Host>,
    /// The hosts of an Ingress's rules, which may be served without TLS or with a default certificate.
    pub routed: Vec<Host>,
    /// It also routes hosts that it does not name.
    pub routes_others: bool,
}

pub struct SecretReference {
    pub field: FieldPath,
    pub namespace: String,
    pub name: String,
}

pub struct Host {
    /// In small letters, with no final dot.
    pub name: String,
    pub field: FieldPath,
}

impl Host {
    /// Nothing for a placeholder or an IP address.
    fn new(name: &str, field: FieldPath) -> Option<Self> {
        let name = name.trim_end_matches('.').to_ascii_lowercase();
        let is_name = is_subdomain(name.trim_start_matches("*.")) && name.parse::<IpAddr>().is_err();
        is_name.then_some(Self { name, field })
    }
}

impl<'a> Server<'a> {
    fn new(object: &'a Object) -> Self {
        let (secrets, hosts, routed) = Default::default();
        Self { object, secrets, has_other_certificates: false, hosts, routed, routes_others: false }
    }

    fn add_secret(&mut self, field: FieldPath, namespace: &str, name: &str) {
        if !is_subdomain(name) || !namespace.is_empty() && !is_subdomain(namespace) {
            self.has_other_certificates = true;
            return;
        }
        let namespace = if namespace.is_empty() { &self.object.place.namespace } else { namespace };
        self.secrets.push(SecretReference { field, namespace: namespace.into(), name: name.into() });
    }

    pub(super) fn of_ingress(object: &'a Object) -> Result<Vec<Self>, Fault> {
        let Ingress { metadata, spec } = json::parse(&object.json)?;
        if metadata.annotations.iter().any(|(key, value)| key.ends_with(PASSTHROUGH) && value == "true") {
            return Ok(Vec::new());
        }
        let mut server = Self::new(object);
        // A block with no Secret asks for the controller's default certificate.
        for (at, tls) in spec.tls.iter().enumerate().filter(|(_, tls)| !tls.secret_name.is_empty()) {
            let block = FieldPath::new("spec.tls").index(at);
            server.add_secret(block.clone().then("secretName"), "", &tls.secret_name);
            let host = |(at, host): (_, &Str)| Host::new(host, block.clone().then("hosts").index(at));
            server.hosts.extend(tls.hosts.iter().enumerate().filter_map(host));
        }
        for (at, rule) in spec.rules.iter().enumerate() {
            server.routed.extend(Host::new(&rule.host, FieldPath::new("spec.rules").index(at).then("host")));
        }
        server.routes_others = server.routed.len() < spec.rules.len() || spec.default_backend.is_some();
        Ok(vec![server])
    }

    pub(super) fn of_listeners(object: &'a Object) -> Result<Vec<Self>, Fault> {
        let (whole, mut servers) = (json::parse::<Whole>(&object.json)?, Vec::new());
        for (at, Listener { hostname, protocol, tls }) in whole.spec.listeners.iter().enumerate() {
            if !matches!(&**protocol, "HTTPS" | "TLS") || &*tls.mode == "Passthrough" {
                continue;
            }
            let (listener, mut server) = (FieldPath::new("spec.listeners").index(at), Self::new(object));
            for (at, reference) in tls.certificate_refs.iter().enumerate() {
                if reference.is_secret() {
                    let field = listener.clone().then("tls.certificateRefs").index(at);
                    server.add_secret(field, &reference.namespace, &reference.name);
                } else {
                    server.has_other_certificates = true;
                }
            }
            server.hosts.extend(Host::new(hostname, listener.then("hostname")));
            servers.push(server);
        }
        Ok(servers)
    }
}

impl Reference<'_> {
    fn is_secret(&self) -> bool {
        matches!((&*self.group, &*self.kind), ("" | "core", "" | "Secret"))
    }
}

/// Lets listeners of other namespaces use Secrets of its own.
pub struct ReferenceGrant<'a> {
    pub object: &'a Object,
    spec: GrantSpec<'a>,
}

impl<'a> ReferenceGrant<'a> {
    pub(super) fn read(object: &'a Object) -> Result<Self, Fault> {
        Ok(Self { object, spec: json::parse::<Grant>(&object.json)?.spec.0 })
    }

    /// The namespaces that it grants Secrets to. A placeholder, which may stand for any, is given as empty.
    pub fn grantees(&self) -> impl Iterator<Item = &str> {
        let is_for_secrets = self.spec.to.iter().any(Reference::is_secret);
        let from = self.spec.from.iter().filter(move |_| is_for_secrets);
        from.map(|from| if is_subdomain(&from.namespace) { &*from.namespace } else { "" })
    }

    /// A grant to a Gateway does not pass to its ListenerSets.
    pub fn allows(&self, user: &Object, secret: &str) -> bool {
        let fits = |given: &str, wanted: &str| given == wanted || !is_subdomain(given);
        let is_user = |from: &Reference| {
            user.is(&from.group, &from.kind) && fits(&from.namespace, &user.place.namespace)
        };
        self.spec.from.iter().any(is_user)
            && self.spec.to.iter().any(|to| to.is_secret() && fits(&to.name, secret))
    }
}
