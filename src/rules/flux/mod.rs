//! Flux: which namespaces an Alert may watch.

mod alert;
pub mod cross_namespace;
pub mod wildcard_namespace;
