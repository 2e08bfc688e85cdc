//! Which issuer ingress-shim asks.

use pki_contract::internals::resource::{FieldPath, Pairs};
use serde_json::{Value, json};

use super::{PREFIX, TLS_ACME, annotation_path};
use crate::index::Issuers;

pub struct IssuerChoice {
    name: String,
    kind: String,
    group: Option<String>,
    /// The field that makes the choice.
    pub source: FieldPath,
}

/// The annotations `issuer`, `cluster-issuer`, `issuer-kind` and `issuer-group`.
fn read<'p>(annotations: &'p Pairs) -> [Option<&'p str>; 4] {
    ["issuer", "cluster-issuer", "issuer-kind", "issuer-group"]
        .map(|name| annotations.get(&[PREFIX, name].concat()))
}

pub fn is_named(annotations: &Pairs) -> bool {
    !matches!(read(annotations), [None, None, ..])
}

impl IssuerChoice {
    pub fn of(annotations: &Pairs) -> Option<Self> {
        Self::from_values(read(annotations))
    }

    /// ingress-shim refuses other combinations.
    fn from_values(values: [Option<&str>; 4]) -> Option<Self> {
        let (annotation, name, kind, group) = match values {
            [Some(name), None, kind, group] => ("issuer", name, kind.unwrap_or("Issuer"), group),
            [None, Some(name), None, None] => ("cluster-issuer", name, "ClusterIssuer", None),
            _ => return None,
        };
        let source = annotation_path(annotation);
        Some(Self { name: name.into(), kind: kind.into(), group: group.map(String::from), source })
    }

    /// A ListenerSet's own issuer wins over its Gateway's, but the Gateway's kind and group win over its own.
    pub fn inherited(own: &Pairs, gateway: &Pairs) -> Option<Self> {
        let ([.., own_kind, own_group], [.., kind, group]) = (read(own), read(gateway));
        let [issuer, cluster_issuer, ..] = if is_named(own) { read(own) } else { read(gateway) };
        let choice = Self::from_values([issuer, cluster_issuer, kind.or(own_kind), group.or(own_group)])?;
        Some(if is_named(own) { choice } else { Self { source: "spec.parentRef".into(), ..choice } })
    }

    /// The default issuer of cert-manager's controller.
    pub fn by_flags(issuers: &Issuers) -> Option<Self> {
        Some(Self {
            name: issuers.flag("default-issuer-name")?,
            kind: issuers.flag("default-issuer-kind").unwrap_or_else(|| "Issuer".into()),
            group: issuers.flag("default-issuer-group"),
            source: FieldPath::annotation(TLS_ACME),
        })
    }

    /// The default, with the kind and the group that the annotations may give it.
    pub fn under(&self, annotations: &Pairs) -> Self {
        let [.., kind, group] = read(annotations);
        Self {
            name: self.name.clone(),
            kind: kind.unwrap_or(&self.kind).into(),
            group: group.map(String::from).or_else(|| self.group.clone()),
            source: self.source.clone(),
        }
    }

    pub fn reference(&self) -> Value {
        json!({"name": self.name, "kind": self.kind, "group": self.group})
    }
}
