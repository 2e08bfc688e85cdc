//! Roles and bindings, read as Kubernetes' authorizer reads them.

mod binding;
mod policy_rule;
mod subject;
pub mod way;

pub use binding::Binding;
pub use policy_rule::{Objects, Permission, PolicyRule, Role};
pub use subject::Subject;
pub use way::Way;
