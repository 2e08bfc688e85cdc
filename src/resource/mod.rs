//! Borrowed views of Kubernetes objects.

pub mod certificate;
mod cluster;
pub mod csi;
mod data;
pub mod distinguished_name;
mod error_path;
mod field_path;
pub mod json;
mod key_holders;
mod kind;
pub mod names;
mod object;
mod own_certificate;
mod quote;
pub mod rbac;
mod selector;
mod target;
pub mod workload;

pub use cluster::{Cluster, Freshness, Lookup, Miss};
pub use data::{Data, Field, Reading, Section, Slot};
pub use error_path::error_path;
pub use field_path::{FieldPath, Step};
pub use json::{Fault, Items, Nullable, Pairs, Str, views};
pub use key_holders::{KeyHolder, KeyHolders};
pub use kind::Kind;
pub use names::is_subdomain;
pub use object::{Body, HELM_RELEASE, Metadata, OPAQUE, Owner, Resource, TLS};
pub use own_certificate::OwnCertificate;
pub use quote::{Quoted, QuotedName};
pub use selector::{LabelSelector, Requirement};
pub use target::{MatchTarget, Material};
